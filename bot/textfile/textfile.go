// Package textfile reads the text files that people give flink-bp.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadAll returns the text of r as UTF-8. Windows programs may have saved it with
// a byte order mark, or as UTF-16. Text of over limit MiB is refused.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(r, int64(limit)<<20+1))
	if len(text) > limit<<20 {
		return nil, fmt.Errorf("over the limit of %d MiB; is it the right file?", limit)
	}
	return text, err
}

// Read is ReadAll for the file at path.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := ReadAll(file, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}
