package main

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/job"
)

// pythonCommands lists the commands that the Python package runs, and the keys that each reads.
var pythonCommands = []struct {
	name  string
	reads func(key string) bool
}{
	{"forecast", inSections("data", "forecast", "model", "train")},
	{"train", inSections("data", "forecast", "model", "train")},
	{"predict", func(key string) bool {
		return inSections("data", "forecast", "model", "train")(key) && !job.FixedByTraining(key)
	}},
	{"evaluate", inSections("data", "forecast", "model", "train", "evaluate")},
	{"detect", inSections("data", "model", "train")},
	{"history", inSections("data")},
}

func inSections(names ...string) func(key string) bool {
	return func(key string) bool {
		section, _, _ := strings.Cut(key, ".")
		return slices.Contains(names, section)
	}
}

// Python says these in its own way: the data is an argument, output changes what is returned,
// every key is a keyword, and a frame has no rows to follow.
var withoutKeyword = []string{"path", "output", "set", "follow", "help"}

// flagTypes gives the Python type of a flag that sets no key: by the name of its value in the
// help, or else by its type.
var flagTypes = map[string]string{
	"TIME": "str | date | float", "ID": "object", "MODEL": `Union[Location, "Model"]`,
	"bool": "bool", "int": "int", "func": "int", "float64": "float", "string": "str",
	"stringArray": "str | Sequence[str]", config.PathType: "Location",
}

// A keyword is one argument of a Python function.
type keyword struct {
	name, annotation, doc string
	flag, key             string
	repeats               bool
}

// keywordsOf returns a command's flags, then the keys that it reads.
func keywordsOf(command string, reads func(key string) bool) (keywords []keyword, err error) {
	cmd, _, err := cli.Plume().Find([]string{command})
	if err != nil {
		return nil, err
	}
	add := func(k keyword) {
		switch i := slices.IndexFunc(keywords, func(other keyword) bool { return other.name == k.name }); {
		case slices.Contains(withoutKeyword, k.name):
		case k.annotation == "":
			err = fmt.Errorf("--%s has no Python type; add one to flagTypes", k.flag)
		case i < 0:
			keywords = append(keywords, k)
		case keywords[i].key != k.key:
			err = fmt.Errorf("%s and %s would both be the keyword %s", cmp.Or(keywords[i].key, "--"+keywords[i].flag), k.key, k.name)
		}
	}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && (command != "history" || flag.Name != "series") { // plot chooses the series itself
				add(flagKeyword(flag))
			}
		})
	}
	for _, key := range config.Keys() {
		if reads(key.Name) {
			add(keyKeyword(key))
		}
	}
	return keywords, err
}

func flagKeyword(flag *pflag.Flag) keyword {
	value, usage := pflag.UnquoteUsage(flag)
	k := keyword{annotation: cmp.Or(flagTypes[value], flagTypes[flag.Value.Type()]), repeats: flag.Value.Type() == "stringArray"}
	if key, ok := config.Lookup(cli.KeyOf(flag)); ok {
		k = keyKeyword(key)
	}
	k.name, k.flag = strings.ReplaceAll(flag.Name, "-", "_"), flag.Name
	if k.name == "from" { // a word that Python reserves
		k.name = "from_"
	}
	if flag.DefValue != "" && strings.Trim(flag.DefValue, "0.") != "" && flag.Value.Type() == "float64" {
		usage += " (default " + flag.DefValue + ")"
	}
	k.doc = strings.ToUpper(usage[:1]) + strings.Replace(usage[1:], "; repeatable", "; one or a list", 1) + "."
	return k
}

func keyKeyword(key config.Key) keyword {
	_, name, _ := strings.Cut(key.Name, ".")
	k := keyword{name: name, key: key.Name, annotation: pythonType(schemaOf(key.Type, key)), doc: key.Doc}
	if key.Default != "" {
		k.doc += " Default: " + key.Default + "."
	}
	switch {
	case key.Type == reflect.TypeFor[config.Path]() && strings.HasSuffix(name, "path"):
		k.annotation = `Union[Location, "Data"]`
	case key.Type == reflect.TypeFor[config.Path]():
		k.annotation = "Location"
	}
	return k
}

// pythonType returns the annotation for the values that a schema allows.
func pythonType(schema *jsonschema.Schema) string {
	var parts []string
	switch {
	case schema.AnyOf != nil:
		for _, choice := range schema.AnyOf {
			parts = append(parts, pythonType(choice))
		}
		return strings.Join(parts, " | ")
	case schema.Enum != nil:
		for _, choice := range schema.Enum {
			parts = append(parts, pythonLiteral(choice))
		}
		return "Literal[" + strings.Join(parts, ", ") + "]"
	case schema.Type == "array":
		return "Sequence[" + pythonType(schema.Items) + "]"
	case schema.Type == "object" && schema.Properties == nil && schema.AdditionalProperties != nil:
		return "Mapping[str, " + pythonType(schema.AdditionalProperties) + "]"
	}
	return map[string]string{"object": "Mapping[str, object]", "string": "str", "integer": "int", "number": "float", "boolean": "bool"}[schema.Type]
}

func pythonLiteral(value any) string {
	if truth, ok := value.(bool); ok {
		return map[bool]string{true: "True", false: "False"}[truth]
	}
	return strconv.Quote(fmt.Sprint(value))
}

func (k keyword) declaration() string {
	route := ""
	if k.flag != "" {
		route += fmt.Sprintf(", flag=%q", k.flag)
	}
	if k.key != "" {
		route += fmt.Sprintf(", key=%q", k.key)
	}
	if k.repeats {
		route += ", repeats=True"
	}
	if strings.Contains(k.annotation, `"Data"`) || strings.Contains(k.annotation, "Mapping[str, object]") {
		route += ", takes_frame=True"
	}
	// The sentence is given twice: help() shows the first, and editors the second.
	return fmt.Sprintf("    %s: Annotated[%s | None, Keyword(%q%s)]\n    \"\"%[3]q\"\"\n", k.name, k.annotation, k.doc, route)
}

const pythonHeader = `# Code generated by go generate ./cmd/internal/config. DO NOT EDIT.
"""The keywords of each function, from the command line's flags and the config's keys."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict, Union

from plume._arguments import Keyword, Location

if TYPE_CHECKING:
    from plume._api import Data, Model
`

// pythonKeywords returns a TypedDict for each command. A keyword is declared once, in a base
// that is named for the commands that share it.
func pythonKeywords() ([]byte, error) {
	var keywords []keyword
	users := map[keyword][]string{}
	for _, command := range pythonCommands {
		own, err := keywordsOf(command.name, command.reads)
		if err != nil {
			return nil, err
		}
		for _, k := range own {
			if users[k] == nil {
				keywords = append(keywords, k)
			}
			users[k] = append(users[k], title(command.name))
		}
	}
	var bases []string
	bodies, basesOf := map[string]string{}, map[string][]string{}
	for _, k := range keywords {
		base := "_" + strings.Join(users[k], "")
		if bodies[base] == "" {
			bases = append(bases, base)
			for _, user := range users[k] {
				basesOf[user] = append(basesOf[user], base)
			}
		}
		bodies[base] += k.declaration()
	}
	text := []byte(pythonHeader)
	for _, base := range bases {
		text = fmt.Appendf(text, "\n\nclass %s(TypedDict, total=False):\n%s", base, bodies[base])
	}
	for _, command := range pythonCommands {
		name := title(command.name)
		text = fmt.Appendf(text, "\n\nclass %sKeywords(%s):\n    \"\"\"The keywords of plume %s.\"\"\"\n", name, strings.Join(basesOf[name], ", "), command.name)
	}
	return text, nil
}

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
