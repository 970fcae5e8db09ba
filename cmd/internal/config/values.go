package config

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/files"
)

// Columns names columns of the data. In YAML it is one name or a list.
type Columns []string

// A Path is a file, a folder or a URL. A config file's paths are relative to
// that file; once loaded they are relative to the working directory.
type Path string

// SQL is a query or the name of a table. Like a [Path], it says where data is.
type SQL string

// PathType is the type of a flag whose value is a Path.
const PathType = "path"

func (p Path) String() string { return string(p) }

// Set and Type make a *Path the value of a flag.
func (p *Path) Set(text string) error {
	*p = Path(text)
	return nil
}

// Type returns [PathType].
func (p *Path) Type() string { return PathType }

// under resolves a path that was written in a config file in dir.
func (p Path) under(dir string) Path {
	path := string(p)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return Path(filepath.Join(home, rest))
		}
	}
	if p.anchored() {
		return p
	}
	return Path(filepath.Join(dir, path))
}

// A Bound is forecast.minimum or forecast.maximum. Its zero value is auto.
type Bound struct {
	set, none bool
	number    float64
}

// boundOf is the inverse of [Bound.or].
func boundOf(value *float64) Bound {
	if value == nil || math.IsInf(*value, 0) {
		return Bound{set: value != nil, none: value != nil}
	}
	return Bound{set: true, number: *value}
}

// or returns the bound as a model takes it, given the infinity that stands for none.
func (b Bound) or(none float64) *float64 {
	switch {
	case !b.set:
		return nil
	case b.none:
		return &none
	}
	return &b.number
}

// IsZero reports whether the bound is auto.
func (b Bound) IsZero() bool { return !b.set }

// MarshalText writes auto, none or the number.
func (b Bound) MarshalText() ([]byte, error) {
	switch {
	case !b.set:
		return []byte("auto"), nil
	case b.none:
		return []byte("none"), nil
	}
	return strconv.AppendFloat(nil, b.number, 'g', -1, 64), nil
}

// UnmarshalText reads auto, none or a number.
func (b *Bound) UnmarshalText(text []byte) error {
	switch word := strings.ToLower(string(text)); word {
	case "auto":
		*b = Bound{}
	case "none":
		*b = Bound{set: true, none: true}
	default:
		number, ok := parseNumber(word)
		if !ok {
			return errors.New("write auto, none or a number")
		}
		*b = Bound{set: true, number: number}
	}
	return nil
}

// A Switch is auto, true or false.
type Switch struct{ set, on bool }

func switchOf(value *bool) Switch { return Switch{value != nil, value != nil && *value} }

// value is nil for auto.
func (s Switch) value() *bool {
	if !s.set {
		return nil
	}
	return &s.on
}

// IsZero reports whether the switch is auto.
func (s Switch) IsZero() bool { return !s.set }

// MarshalText writes auto, true or false.
func (s Switch) MarshalText() ([]byte, error) {
	if !s.set {
		return []byte("auto"), nil
	}
	return strconv.AppendBool(nil, s.on), nil
}

// UnmarshalText reads auto, true or false.
func (s *Switch) UnmarshalText(text []byte) error {
	word := strings.ToLower(string(text))
	if word != "auto" && word != "true" && word != "false" {
		return errors.New("write auto, true or false")
	}
	*s = Switch{word != "auto", word == "true"}
	return nil
}

// parseNumber reads a finite decimal number. A leading zero does not make it octal.
func parseNumber(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// RelativeTo returns the config with its paths as a file in dir would write them.
func (c Config) RelativeTo(dir string) Config {
	base, _ := filepath.Abs(dir) // if this fails so does Rel, and the paths stay
	return c.MapPaths(func(path Path) Path {
		absolute, _ := filepath.Abs(string(path))
		if relative, err := filepath.Rel(base, absolute); err == nil && !path.anchored() {
			return Path(filepath.ToSlash(relative))
		}
		return path
	})
}

// MapPaths returns the config with each of its paths, set or not, changed.
func (c Config) MapPaths(change func(Path) Path) Config {
	c.Evaluate.Compare = slices.Clone(c.Evaluate.Compare)
	for _, path := range pathsIn(reflect.ValueOf(&c).Elem()) {
		*path = change(*path)
	}
	return c
}

// KeyWithPath returns the first key that names a file, a folder, a URL or a part of a database, or "" if none does.
func (c Config) KeyWithPath() string {
	for _, key := range Keys() {
		field := key.field(&c)
		if field.Type() == reflect.TypeFor[SQL]() && !field.IsZero() || slices.ContainsFunc(pathsIn(field), func(p *Path) bool { return *p != "" }) {
			return key.Name
		}
	}
	return ""
}

// pathsIn finds every Path in a section, by its type, however deep it lies.
func pathsIn(v reflect.Value) (paths []*Path) {
	switch {
	case v.Type() == reflect.TypeFor[Path]():
		return []*Path{v.Addr().Interface().(*Path)}
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return pathsIn(v.Elem())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			paths = append(paths, pathsIn(v.Index(i))...)
		}
	case v.Kind() == reflect.Struct:
		for _, key := range KeysOf(v.Type()) {
			paths = append(paths, pathsIn(v.FieldByIndex(key.index))...)
		}
	}
	return paths
}

// anchored reports whether the path means the same from every folder.
func (p Path) anchored() bool {
	return p == "" || p == "-" || filepath.IsAbs(string(p)) || files.IsURL(string(p))
}
