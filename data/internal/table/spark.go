package table

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

const sparkLog = "_spark_metadata"

// committed returns those of a folder's parts that the log of a Spark stream lists, or all if there is no log.
// The others were left by failed attempts, and repeat rows.
func (f Folder) committed(parts []string, name string) ([]string, error) {
	listed, hasLog := map[string]bool{}, false
	for _, file := range f.Paths {
		batch, ok := strings.CutPrefix(file, sparkLog+"/")
		if hasLog = hasLog || ok; !ok || batch == "" || strings.Trim(strings.TrimSuffix(batch, ".compact"), "0123456789") != "" {
			continue
		}
		content, err := f.Content(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		version, entries, _ := strings.Cut(string(content), "\n")
		for line := range strings.Lines(entries) {
			var entry struct{ Path, Action string }
			if json.Unmarshal([]byte(line), &entry) != nil || entry.Action != "add" || strings.TrimSpace(version) != "v1" {
				return nil, invalid.Errorf("%s: %s says which of the parts count, and cannot be read; export the table as plain Parquet", name, file)
			}
			if plain, err := url.PathUnescape(entry.Path); err == nil {
				entry.Path = plain
			}
			listed[entry.Path] = true
		}
	}
	if !hasLog {
		return parts, nil
	}
	// The log has each part's full address at the time, and the folder may have moved since.
	kept := map[string]bool{}
	for _, part := range parts {
		kept[part] = false
	}
	for _, address := range slices.Sorted(maps.Keys(listed)) {
		part := address
		for _, found := kept[part]; !found; _, found = kept[part] {
			var ok bool
			if _, part, ok = strings.Cut(part, "/"); !ok {
				return nil, invalid.Errorf("%s: %s lists %q, which is not in the folder; copy it there too", name, sparkLog, address)
			}
		}
		kept[part] = true
	}
	return slices.DeleteFunc(parts, func(part string) bool { return !kept[part] }), nil
}
