package render

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
)

// systemFonts are where Linux distributions, macOS and Windows keep a Chinese font.
var systemFonts = []string{
	"/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/noto/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/google-noto-cjk/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/google-droid-sans-fonts/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/droid-nonlatin/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc",
	"/System/Library/Fonts/Hiragino Sans GB.ttc",
	"/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
	`C:\Windows\Fonts\msyh.ttc`,
	`C:\Windows\Fonts\simhei.ttf`,
}

// Fonts are the typefaces of pictures. They are safe for concurrent use.
type Fonts struct {
	fallback *sfnt.Font
	path     string
}

// LoadFonts returns the embedded Latin fonts with the font file at path as their
// fallback. With an empty path it looks for a Chinese font on the system, and
// finding none is not an error.
func LoadFonts(path string) (*Fonts, error) {
	if path != "" {
		return readFont(path)
	}
	for _, candidate := range systemFonts {
		if fonts, err := readFont(candidate); err == nil {
			return fonts, nil
		}
	}
	return &Fonts{}, nil
}

// Fallback is the path of the fallback font, or "" if there is none.
func (f *Fonts) Fallback() string {
	if f == nil {
		return ""
	}
	return f.path
}

func readFont(path string) (*Fonts, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the font: %w", err)
	}
	font, err := parseFont(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable TrueType or OpenType font: %w", path, err)
	}
	return &Fonts{fallback: font, path: path}, nil
}

// parseFont prefers the Simplified Chinese member of a collection. The first
// member of Noto's has Japanese letterforms.
func parseFont(data []byte) (*sfnt.Font, error) {
	collection, err := sfnt.ParseCollection(data)
	if err != nil {
		return nil, err
	}
	for i := range collection.NumFonts() {
		if font, err := collection.Font(i); err == nil {
			if family, _ := font.Name(nil, sfnt.NameIDFamily); family == "Noto Sans CJK SC" {
				return font, nil
			}
		}
	}
	return collection.Font(0)
}

var goFonts = sync.OnceValues(func() (regular, bold *sfnt.Font) {
	// These are compiled in and known to parse.
	regular, _ = sfnt.Parse(goregular.TTF)
	bold, _ = sfnt.Parse(gobold.TTF)
	return regular, bold
})

func hasGlyph(font *sfnt.Font, buffer *sfnt.Buffer, r rune) bool {
	if font == nil {
		return false
	}
	index, err := font.GlyphIndex(buffer, r)
	return err == nil && index != 0
}
