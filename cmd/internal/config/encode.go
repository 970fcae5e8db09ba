package config

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML writes the keys that are set as a config file.
func (c Config) YAML() string { return c.Commented(nil) }

// Commented is like YAML, and takes suggestions: values, by key, that it shows
// commented out where the key is not set. If they are not nil, every key is explained.
func (c Config) Commented(suggestions map[string]string) string {
	var text strings.Builder
	open := ""
	for _, key := range Keys() {
		value, prefix := c.Value(key), ""
		if value == "" {
			value, prefix = suggestions[key.Name], "# "
		}
		if value == "" {
			continue
		}
		section, name, _ := strings.Cut(key.Name, ".")
		if section != open {
			if open != "" && suggestions != nil {
				text.WriteString("\n")
			}
			fmt.Fprintf(&text, "%s:\n", section)
			open = section
		}
		if suggestions != nil {
			fmt.Fprintf(&text, "  ## %s\n", key.Doc)
		}
		fmt.Fprintf(&text, "  %s%s: %s\n", prefix, name, value)
	}
	return text.String()
}

// Inline writes a value of the config as one line of YAML.
func Inline[T any](value T) string {
	var node yaml.Node
	err := node.Encode(value)
	flatten(&node)
	text, err2 := yaml.Marshal(&node)
	if err != nil || err2 != nil {
		panic(fmt.Sprint(err, err2)) // every field has a YAML form
	}
	return strings.TrimSuffix(string(text), "\n")
}

func flatten(node *yaml.Node) {
	switch {
	case node.Kind != yaml.ScalarNode:
		node.Style = yaml.FlowStyle
	case strings.ContainsAny(node.Value, "\r\n\u0085\u2028\u2029"):
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		flatten(child)
	}
}
