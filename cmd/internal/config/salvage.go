package config

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Salvage reads only the locations of the nightly section from a config file, line by line, so
// that a run whose config is at fault can still say so where it is watched. It reports whether
// there is such a file.
func Salvage(path string) (c Config, found bool) {
	file, err := os.Open(path)
	if err != nil {
		return c, false
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil {
		return c, false
	}
	section := regexp.MustCompile(`^["']?(data|forecast|model|train|evaluate|cluster)\b`)
	setting := regexp.MustCompile(`(?:^|[\s{,])["']?(store|publish|table|report|metrics)["']?\s*:\s+("[^"]*"|'[^']*'|[^\s,}#](?:[^\s,}]| +[^\s,}#])*)`)
	paths := map[string]*Path{"store": &c.Nightly.Store, "publish": &c.Nightly.Publish, "report": &c.Nightly.Report, "metrics": &c.Nightly.Metrics}
	elsewhere := false // any other heading may be nightly, misspelt
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			continue
		} else if line[0] == trimmed[0] {
			elsewhere = section.MatchString(line)
		}
		for _, match := range setting.FindAllStringSubmatch(line, -1) {
			switch value := strings.Trim(match[2], `"'`); {
			case elsewhere:
			case match[1] == "table":
				c.Nightly.Table = SQL(value)
			default:
				*paths[match[1]] = Path(value).under(filepath.Dir(path))
			}
		}
	}
	return c, true
}
