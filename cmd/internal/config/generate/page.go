package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"reflect"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
)

//go:embed introduction.md
var introduction string

func page() []byte {
	text := bytes.NewBufferString("<!-- Generated from the types in cmd/internal/config: edit those, then run go generate there. -->\n\n" + introduction)
	for _, section := range config.Sections() {
		fmt.Fprintf(text, "\n## %s\n\n%s\n\n| Key | Value | Meaning | Default |\n|---|---|---|---|\n", section.Name, section.Doc)
		for _, key := range config.KeysOf(section.Type) {
			fmt.Fprintf(text, "| `%s` | %s | %s | %s |\n", key.Name, describe(key.Type, key), key.Doc, key.Default)
		}
	}
	return text.Bytes()
}

func describe(t reflect.Type, key config.Key) string {
	switch t {
	case reflect.TypeFor[config.Bound]():
		return "number, `auto`, `none`"
	case reflect.TypeFor[config.Switch]():
		return "`auto`, `true`, `false`"
	case reflect.TypeFor[config.Total]():
		return "integer, column"
	case reflect.TypeFor[config.Signs]():
		return "column: `\"+\"`, `\"-\"`"
	case reflect.TypeFor[config.Path]():
		return "path"
	case reflect.TypeFor[config.Columns]():
		return "columns"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), key)
	case reflect.Slice:
		return "list: " + describe(t.Elem(), key)
	case reflect.Struct:
		return "keys"
	case reflect.Bool:
		return "`true`, `false`"
	case reflect.Float64:
		return "number"
	case reflect.String:
		if key.Choices != nil {
			return "`" + strings.Join(key.Choices, "`, `") + "`"
		}
		return "text"
	default:
		return "integer"
	}
}
