package render

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"

	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

//go:embed locales
var locales embed.FS

// Catalog holds the messages of every language. It is safe for concurrent use.
type Catalog struct {
	bundle *i18n.Bundle
	// plural has the ids whose English wording depends on the value "count".
	plural map[string]bool
}

// NewCatalog loads the messages of this package, of the knowledge files, and of
// more, each of which holds files named locales/<lang>/<area>.yaml.
func NewCatalog(more ...fs.FS) (*Catalog, error) {
	c := &Catalog{bundle: i18n.NewBundle(language.English), plural: map[string]bool{}}
	for _, lang := range languages {
		messages, err := readMessages(lang, append([]fs.FS{locales}, more...)...)
		if err != nil {
			return nil, err
		}
		for id, words := range knowledge.Messages() {
			text := map[Lang]string{English: words.English, Chinese: words.Chinese}[lang]
			messages[id] = &i18n.Message{ID: id, Other: text}
		}
		for id, m := range messages {
			c.plural[id] = c.plural[id] || m.One != ""
			if err := c.bundle.AddMessages(language.Make(string(lang)), m); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

var builtIn = sync.OnceValue(func() *Catalog {
	c, err := NewCatalog()
	if err != nil {
		panic(err) // The files are embedded, and every test loads them.
	}
	return c
})

func readMessages(lang Lang, sources ...fs.FS) (map[string]*i18n.Message, error) {
	byID := map[string]*i18n.Message{}
	for _, source := range sources {
		paths, err := fs.Glob(source, "locales/"+string(lang)+"/*.yaml")
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if err := readMessageFile(source, path, byID); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return byID, nil
}

func readMessageFile(source fs.FS, path string, byID map[string]*i18n.Message) error {
	data, err := fs.ReadFile(source, path)
	if err != nil {
		return err
	}
	messages, err := i18n.ParseMessageBytes(data, yaml.Unmarshal)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if byID[m.ID] != nil {
			return fmt.Errorf("message %s is defined twice", m.ID)
		}
		byID[m.ID] = m
	}
	return nil
}
