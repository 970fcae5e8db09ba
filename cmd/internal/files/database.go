package files

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plume-forecast/plume/data"
)

// IsDatabase reports whether location is the URL of a PostgreSQL database, which package postgres reads and writes.
func IsDatabase(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// serverURL matches a URL in which it is plain where a password starts and ends. In any other, a part
// of the password could pass for a host or a database, and be quoted as one.
var serverURL = sync.OnceValue(func() *regexp.Regexp {
	const host = `(?:\[[^\]@]*\]|[^:@/?,\[]*)(?::\d*)?`
	return regexp.MustCompile(`^(.*?://)(?:([^:@/?]*)(?::[^@/?]*)?@)?(` + host + `(?:,` + host + `)*(?:/[^@?]*)?)(?:\?([^@]*))?$`)
})

// serverName is [Name] for a URL other than a bucket's.
func serverName(location string) string {
	if parts := serverURL().FindStringSubmatch(location); parts != nil {
		return parts[1] + parts[3]
	}
	scheme, _, _ := strings.Cut(location, "://")
	return scheme + "://…"
}

// CheckDatabase says why a database's URL may not be opened, without quoting it.
func CheckDatabase(ctx context.Context, location string) error {
	if !serverURL().MatchString(location) {
		return data.Invalidf("write the URL like postgres://user@host:5432/database; in a password or a parameter, write @ as %%40, / as %%2F and ? as %%3F")
	}
	return checkSeal(ctx)
}

// WithoutPassword returns a location as it may be stored. Unlike [Name], it keeps a database's user and other parameters.
func WithoutPassword(location string) string {
	if !IsDatabase(location) {
		return location
	}
	parts := serverURL().FindStringSubmatch(location)
	if parts == nil {
		return serverName(location)
	}
	plain := parts[1] + parts[3]
	if parts[2] != "" {
		plain = parts[1] + parts[2] + "@" + parts[3]
	}
	kept := slices.DeleteFunc(strings.Split(parts[4], "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		name, err := url.PathUnescape(name)
		return err != nil || strings.Contains(strings.ToLower(name), "password")
	})
	return strings.TrimSuffix(plain+"?"+strings.Join(kept, "&"), "?")
}
