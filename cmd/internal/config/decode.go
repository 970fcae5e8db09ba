package config

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plume-forecast/plume/data"
)

// A decoder lays a YAML tree over a Config. The library's own decoder would
// round 2.5 to a horizon of 2, read 010 as 8 and forget where each key stood.
type decoder struct {
	source  string // the file or the flag
	lines   bool   // whether source has lines worth naming
	dir     string // what paths are relative to
	origins map[string]string
}

func (d decoder) origin(node *yaml.Node) string {
	if !d.lines {
		return d.source
	}
	return fmt.Sprintf("%s:%d", d.source, node.Line)
}

func (d decoder) errorf(node *yaml.Node, path, format string, args ...any) error {
	return data.Invalidf("%s: %s: %s", d.origin(node), path, fmt.Sprintf(format, args...))
}

// value decodes node into dst, the field of key, whose full name is path.
func (d decoder) value(node *yaml.Node, dst reflect.Value, key Key, path string) error {
	node = resolve(node)
	if node.ShortTag() == "!!null" {
		dst.SetZero()
		return nil
	}
	_, isText := dst.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case dst.Kind() == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return d.value(node, dst.Elem(), key, path)
	case dst.Kind() == reflect.Struct && !isText:
		return d.section(node, dst, path)
	case dst.Type() == reflect.TypeFor[Signs]():
		return d.signs(node, dst.Addr().Interface().(*Signs), path)
	case dst.Kind() == reflect.Slice:
		return d.list(node, dst, key, path)
	case node.Kind != yaml.ScalarNode:
		return d.errorf(node, path, "takes one value, not a list or a section")
	}
	if problem := d.scalar(node.Value, dst, key); problem != "" {
		return d.errorf(node, path, "%s", problem)
	}
	return nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (d decoder) section(node *yaml.Node, dst reflect.Value, path string) error {
	keys := KeysOf(dst.Type())
	if node.Kind != yaml.MappingNode {
		return data.Invalidf("%s: expected keys such as \"%s: …\", each on its own line with a space after the colon",
			d.origin(node), join(path, keys[0].Name))
	}
	var members map[string]yaml.Node // with merge keys applied
	if err := node.Decode(&members); err != nil {
		return syntaxError(d.source, err)
	}
	for _, name := range inFileOrder(members) {
		member, full := members[name], join(path, name)
		at := keyNode(node, name, &member)
		i := slices.IndexFunc(keys, func(k Key) bool { return k.Name == name })
		if i < 0 {
			return data.Invalidf("%s: unknown key %q; did you mean %s?", d.origin(at), full, nearestKey(path, name, keys))
		}
		d.origins[full] = d.origin(at)
		if err := d.value(&member, dst.FieldByIndex(keys[i].index), keys[i], full); err != nil {
			return err
		}
	}
	return nil
}

func inFileOrder(members map[string]yaml.Node) []string {
	names := make([]string, 0, len(members))
	for name := range members {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int {
		if members[a].Line != members[b].Line {
			return members[a].Line - members[b].Line
		}
		return members[a].Column - members[b].Column
	})
	return names
}

// keyNode finds where a key is written. One merged from elsewhere is found by its value.
func keyNode(mapping *yaml.Node, name string, value *yaml.Node) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return pair[0]
		}
	}
	return value
}

// list decodes a sequence. One value stands for a list of one.
func (d decoder) list(node *yaml.Node, dst reflect.Value, key Key, path string) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	if len(items) == 0 && dst.Type() == reflect.TypeFor[Groups]() {
		return d.errorf(node, path, "the list is empty; write [[]] or total for the sum of all, or leave the key out")
	}
	if len(items) == 0 && dst.Type() != reflect.TypeFor[Columns]() {
		return d.errorf(node, path, "the list is empty; give a value, or leave the key out")
	}
	dst.SetZero()
	for i, item := range items {
		if resolve(item).ShortTag() == "!!null" {
			return d.errorf(item, path, "entry %d is empty; remove it, or quote it if it is a name", i+1)
		}
		element, name := reflect.New(dst.Type().Elem()).Elem(), path
		if element.Kind() == reflect.Struct {
			name = fmt.Sprintf("%s[%d]", path, i+1)
			d.origins[name] = d.origin(item)
		}
		if err := d.value(item, element, key, name); err != nil {
			return err
		}
		dst.Set(reflect.Append(dst, element))
	}
	return nil
}

// scalar stores text in dst, or says what is wrong with it.
func (d decoder) scalar(text string, dst reflect.Value, key Key) (problem string) {
	switch target := dst.Addr().Interface().(type) {
	case *Path:
		*target = Path(text).under(d.dir)
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(text)); err != nil {
			return fmt.Sprintf("%q is not valid; %v", text, err)
		}
	case *bool:
		node := yaml.Node{Kind: yaml.ScalarNode, Value: text}
		if node.Decode(target) != nil {
			return fmt.Sprintf("%q is not true or false", text)
		}
	default:
		if dst.Kind() != reflect.String {
			// A flag's list is split at its commas, even if typed as [80, 95].
			return number(strings.Trim(text, " []"), dst, key.ZeroOK)
		}
		if key.Choices != nil {
			text = strings.ToLower(text)
		}
		dst.SetString(text)
	}
	return ""
}

func number(text string, dst reflect.Value, zeroOK bool) (problem string) {
	x, ok := parseNumber(text)
	switch {
	case !ok:
		return fmt.Sprintf("%q is not a number; write it like 28 or 0.05, and a list like [80, 95]", text)
	case x < 0 && zeroOK:
		return text + " is negative; it must be 0 or more"
	case x <= 0 && !zeroOK:
		return text + " is impossible; it must be more than 0"
	case dst.CanFloat():
		dst.SetFloat(x)
		return ""
	case x != math.Trunc(x):
		return text + " is not a whole number"
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && dst.CanUint() {
		dst.SetUint(n) // a seed may have more digits than a float64 holds
		return ""
	}
	if x > math.MaxInt32 {
		return text + " is too large"
	}
	dst.Set(reflect.ValueOf(x).Convert(dst.Type()))
	return ""
}
