package main

import (
	"encoding/json"
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/plume-forecast/plume/cmd/internal/config"
)

func schemaJSON() ([]byte, error) {
	schema := schemaOf(reflect.TypeFor[config.Config](), config.Key{})
	schema.Version, schema.Title = jsonschema.Version, "plume config"
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

// schemaOf describes what the decoder takes for a value of type t, under key.
func schemaOf(t reflect.Type, key config.Key) *jsonschema.Schema {
	switch {
	case t == reflect.TypeFor[config.Bound]():
		return anyOf(&jsonschema.Schema{Type: "number"}, &jsonschema.Schema{Enum: []any{"auto", "none"}})
	case t == reflect.TypeFor[config.Switch]():
		return &jsonschema.Schema{Enum: []any{"auto", true, false, "true", "false"}}
	case t == reflect.TypeFor[config.Signs]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Enum: []any{"+", "-"}}}
	case t == reflect.TypeFor[config.Threshold]():
		return &jsonschema.Schema{Type: "number"}
	case t == reflect.TypeFor[config.Total]():
		return anyOf(schemaOf(reflect.TypeFor[int](), key), &jsonschema.Schema{Type: "string"})
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem(), key)
	case t.Kind() == reflect.Struct:
		return section(t)
	case t.Kind() == reflect.Slice:
		item := schemaOf(t.Elem(), key)
		return anyOf(&jsonschema.Schema{Type: "array", Items: item}, item)
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case t.Kind() == reflect.String:
		schema := &jsonschema.Schema{Type: "string"}
		for _, choice := range key.Choices {
			schema.Enum = append(schema.Enum, choice)
		}
		return schema
	}
	schema := &jsonschema.Schema{Type: "integer", ExclusiveMinimum: "0"}
	if t.Kind() == reflect.Float64 {
		schema.Type = "number"
	}
	if key.ZeroOK {
		schema.Minimum, schema.ExclusiveMinimum = "0", ""
	}
	return schema
}

func section(t reflect.Type) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for _, key := range config.KeysOf(t) {
		property := schemaOf(key.Type, key)
		if key.Type.Kind() == reflect.Struct && property.Properties != nil {
			property = anyOf(property, &jsonschema.Schema{Type: "null"}) // all its keys are commented out
		}
		property.Description = key.Doc
		if key.Default != "" {
			property.Description += " Default: " + key.Default + "."
		}
		schema.Properties.Set(key.Name, property)
	}
	return schema
}

func anyOf(schemas ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: schemas}
}
