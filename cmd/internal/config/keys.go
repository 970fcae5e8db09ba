package config

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// A Key describes one key of the config, or one section.
type Key struct {
	Name    string
	Doc     string
	Default string
	Choices []string
	ZeroOK  bool // a number may be 0
	Type    reflect.Type

	index []int
}

// Sections lists the config's sections.
func Sections() []Key { return KeysOf(reflect.TypeFor[Config]()) }

// KeysOf lists the keys of a section's type, in the order of its fields.
func KeysOf(section reflect.Type) []Key {
	var keys []Key
	for _, field := range reflect.VisibleFields(section) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" {
			continue
		}
		key := Key{
			Name: name, Doc: field.Tag.Get("doc"), Default: field.Tag.Get("default"),
			ZeroOK: field.Tag.Get("zero") == "ok", Type: field.Type, index: field.Index,
		}
		if choices := field.Tag.Get("choices"); choices != "" {
			key.Choices = strings.Split(choices, ",")
		}
		keys = append(keys, key)
	}
	return keys
}

// Keys lists the keys of all sections, under full names such as model.kind.
func Keys() []Key { return slices.Clone(allKeys()) }

var allKeys = sync.OnceValue(func() []Key {
	var keys []Key
	for _, section := range Sections() {
		for _, key := range KeysOf(section.Type) {
			key.Name, key.index = section.Name+"."+key.Name, slices.Concat(section.index, key.index)
			keys = append(keys, key)
		}
	}
	return keys
})

// nearestKey returns the full name of the known key most like name, which was
// found under parent beside siblings. A key of another section has to be closer.
func nearestKey(parent, name string, siblings []Key) string {
	var candidates []string
	for _, key := range siblings {
		candidates = append(candidates, join(parent, key.Name))
	}
	for _, key := range Keys() {
		candidates = append(candidates, key.Name)
	}
	distance := func(full string) int {
		return levenshtein.ComputeDistance(strings.ToLower(lastPart(name)), lastPart(full))
	}
	return slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
}

func lastPart(key string) string { return key[strings.LastIndex(key, ".")+1:] }

func join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// Lookup finds a key by its full name.
func Lookup(name string) (Key, bool) {
	keys := Keys()
	if i := slices.IndexFunc(keys, func(k Key) bool { return k.Name == name }); i >= 0 {
		return keys[i], true
	}
	return Key{}, false
}

func (k Key) field(c *Config) reflect.Value { return reflect.ValueOf(c).Elem().FieldByIndex(k.index) }

// Value returns the value of one of Keys as a line of YAML, or "" if it is not set.
func (c Config) Value(key Key) string {
	field := key.field(&c)
	if field.IsZero() {
		return ""
	}
	if columns, ok := field.Interface().(Columns); ok && len(columns) == 1 {
		return Inline(columns[0])
	}
	return Inline(field.Interface())
}

// Over returns base with every key that c sets laid over it.
func (c Config) Over(base Config) Config {
	for _, key := range Keys() {
		if field := key.field(&c); !field.IsZero() || c.Origin(key.Name) != "" {
			key.field(&base).Set(field)
		}
	}
	base.origins = c.origins
	return base
}
