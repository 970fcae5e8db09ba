// Package charset finds text encodings by name.
package charset

import (
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

// Decoder returns the decoder for a name from the WHATWG list, or for its Python spelling.
func Decoder(name string) (transform.Transformer, error) {
	if name == "" {
		return transform.Nop, nil
	}
	label := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-sig")
	if alias, ok := map[string]string{"cp932": "ms932", "cp936": "gbk", "cp949": "euc-kr", "latin-1": "latin1"}[label]; ok {
		label = alias
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, invalid.Errorf("%q is not a known encoding; use a name such as utf-8, shift_jis, windows-1252 or utf-16le", name)
	}
	return encoding.NewDecoder(), nil
}
