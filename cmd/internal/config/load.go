package config

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

// maxFileSize is far above any config, and stops a data file given by mistake.
const maxFileSize = 1 << 20

// Load reads a config file. Call Validate once the flags are laid over it.
func Load(path string) (Config, error) {
	if files.IsURL(path) {
		return Config{}, data.Invalidf("%s: the config must be a file on disk", files.Name(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return Config{}, data.Invalidf("cannot read the config: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return Config{}, data.Invalidf("cannot read the config: %w", err)
	}
	if len(text) > maxFileSize {
		return Config{}, data.Invalidf("%s is over 1 MB, too large for a config; -c takes the YAML file, not the data", path)
	}
	return Parse(text, path)
}

// Parse reads the text of the config file at path.
func Parse(text []byte, path string) (Config, error) {
	c, err := parseDocuments(text, path)
	// Text pasted from a page may hold these, and nothing on the screen shows it.
	if before, _, found := bytes.Cut(text, []byte("\u00a0")); found && err != nil {
		err = data.Invalidf("%w (line %d has a no-break space; type a plain one)", err, 1+bytes.Count(before, []byte("\n")))
	}
	return c, err
}

func parseDocuments(text []byte, path string) (Config, error) {
	c := Config{origins: map[string]string{}}
	d := decoder{source: path, lines: true, dir: filepath.Dir(path), origins: c.origins}
	documents, seen := yaml.NewDecoder(bytes.NewReader(text)), false
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return c, nil
		} else if err != nil {
			return Config{}, syntaxError(path, err)
		}
		root := document.Content[0]
		if root.ShortTag() == "!!null" {
			continue
		}
		if seen {
			return Config{}, data.Invalidf("%s: a second YAML document starts here; remove the --- above it", d.origin(root))
		}
		seen = true
		if err := d.section(root, reflect.ValueOf(&c).Elem(), ""); err != nil {
			return Config{}, err
		}
	}
}

// syntaxError puts the library's "yaml: line 3: problem" in the form of the other errors.
func syntaxError(source string, err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if listed := new(yaml.TypeError); errors.As(err, &listed) {
		problem = listed.Errors[0]
	}
	if located, ok := strings.CutPrefix(problem, "line "); ok {
		var line string
		line, problem, _ = strings.Cut(located, ": ")
		source += ":" + line
	}
	switch {
	case strings.Contains(problem, "cannot start any token"), strings.Contains(problem, "tab character"):
		problem += "; indent with spaces, not tabs, remove any ``` lines, and quote a value that starts with % or @"
	case strings.Contains(problem, "did not find expected key"): // the line is that above the section
		problem += "; check the indentation and the colons below this line"
	case strings.Contains(problem, "UTF-8"):
		problem += "; save the file as UTF-8"
	case strings.Contains(problem, "escape"), strings.Contains(problem, "hexdecimal"):
		problem += "; put a path with backslashes in single quotes"
	}
	return data.Invalidf("%s: not valid YAML: %s", source, problem)
}

// Set gives the key, such as model.dropout, a YAML value. The source, such as
// a flag's name, is what errors about the value will point to.
func (c *Config) Set(source, key, value string) error {
	if items := c.commaList(key, value); len(items) > 1 {
		return c.SetText(source, key, items...)
	}
	var document yaml.Node
	err := yaml.Unmarshal([]byte(value), &document)
	switch {
	case err != nil && strings.ContainsAny(value, "[{"):
		return syntaxError(source+" "+key, err)
	case err != nil: // text such as %d/%m/%Y, whose quotes the shell took
		return c.SetText(source, key, value)
	case len(document.Content) == 0:
		return c.set(source, key, &yaml.Node{Kind: yaml.ScalarNode})
	}
	return c.set(source, key, document.Content[0])
}

// commaList splits a value such as a,b as the flags that take lists do, if the key takes one.
func (c *Config) commaList(key, value string) []string {
	isList := slices.ContainsFunc(Keys(), func(k Key) bool { return k.Name == key && k.field(c).Kind() == reflect.Slice })
	if !isList || strings.IndexAny(strings.TrimSpace(value), "[{'") == 0 {
		return nil
	}
	reader := csv.NewReader(strings.NewReader(value))
	reader.TrimLeadingSpace = true
	items, _ := reader.Read() // what is no such list is read as YAML
	return items
}

// SetText is like Set, but takes one value or a list of them as they stand.
func (c *Config) SetText(source, key string, values ...string) error {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		list.Content = append(list.Content, textNode(value))
	}
	if len(values) == 1 {
		return c.set(source, key, list.Content[0])
	}
	return c.set(source, key, list)
}

func (c *Config) set(source, key string, node *yaml.Node) error {
	for _, name := range slices.Backward(strings.Split(key, ".")) {
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(name), node}}
	}
	origins := map[string]string{} // copies of c keep their own
	maps.Copy(origins, c.origins)
	c.origins = origins
	return decoder{source: source, dir: ".", origins: origins}.section(node, reflect.ValueOf(c).Elem(), "")
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// Origin says where a key was set: "job.yaml:7", a flag, or "" if it was not.
func (c Config) Origin(key string) string { return c.origins[key] }
