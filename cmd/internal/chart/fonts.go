package chart

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flopp/go-findfont"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// fontFallback is a canvas that turns to the system's fonts for text that the
// built-in font lacks, such as Japanese. Where none has it, the characters are
// spelled as \u escapes, which unlike empty boxes still tell names apart.
type fontFallback struct {
	vg.Canvas
	searched bool
	unopened []string
	opened   []*sfnt.Font
}

func (c *fontFallback) FillString(face font.Face, at vg.Point, text string) {
	if !covers(face.Face, text) {
		if found := c.find(text); found != nil {
			face.Face = found
		} else {
			text = strings.Trim(strconv.QuoteToASCII(text), `"`)
		}
	}
	c.Canvas.FillString(face, at, text)
}

func (c *fontFallback) find(text string) *sfnt.Font {
	if !c.searched {
		c.searched, c.unopened = true, wideCoverageFonts()
	}
	for i := 0; ; i++ {
		for i == len(c.opened) {
			if len(c.unopened) == 0 {
				return nil
			}
			if f := openFont(c.unopened[0]); f != nil {
				c.opened = append(c.opened, f)
			}
			c.unopened = c.unopened[1:]
		}
		if covers(c.opened[i], text) {
			return c.opened[i]
		}
	}
}

// wideCoverageFonts lists the installed fonts that Linux, macOS and Windows
// commonly use for other scripts, best first.
func wideCoverageFonts() []string {
	installed := findfont.List()
	var paths []string
	for _, prefix := range []string{
		"notosanscjk-regular", "notosanscjkjp-regular", "notosansjp", "yugothr", "meiryo.", "msgothic", "arial unicode",
		"hiragino sans", "ipaexg", "ipag", "takao", "vl-gothic", "msyh.", "malgun.", "wqy-", "droidsansfallback", "dejavusans.", "unifont",
	} {
		for _, path := range installed {
			if strings.HasPrefix(strings.ToLower(filepath.Base(path)), prefix) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// openFont returns the first font of a file, or nil if it cannot be read.
func openFont(path string) *sfnt.Font {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	collection, err := sfnt.ParseCollection(file)
	if err != nil {
		return nil
	}
	first, _ := collection.Font(0) // nil on an error
	return first
}

func covers(f *sfnt.Font, text string) bool {
	var buffer sfnt.Buffer
	return !strings.ContainsFunc(text, func(r rune) bool {
		glyph, err := f.GlyphIndex(&buffer, r)
		return err != nil || glyph == 0
	})
}
