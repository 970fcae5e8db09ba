// Generate writes the config's JSON Schema and its reference page from its types, and the Python
// package's keywords from those and the command line's flags.
//
//	go generate ./cmd/internal/config
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate REPOSITORY")
	}
	generated, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range generated {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), text, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the contents of each file, by its path in the repository.
func generate() (map[string][]byte, error) {
	schema, err := schemaJSON()
	keywords, keywordsErr := pythonKeywords()
	return map[string][]byte{
		"configs/schema.json": schema, "docs/config.md": page(), "python/src/plume/_keywords.py": keywords,
	}, errors.Join(err, keywordsErr)
}
