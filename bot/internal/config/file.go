package config

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 4 << 20

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB; is it the right file?", path, maxFileSize>>20)
	}
	return data, err
}

func readText(path string) (string, error) {
	data, err := readFile(path)
	return decodeText(data), err
}

// decodeText reads text as Windows may have saved it: with a byte order mark,
// perhaps in UTF-16.
func decodeText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders never fail
	return string(text)
}
