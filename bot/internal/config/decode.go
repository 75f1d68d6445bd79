package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// maxValues bounds what YAML aliases can expand a small file into.
const maxValues = 250_000

// decode fills out, a pointer to a struct, from YAML. It walks the nodes itself
// so that every value keeps its line for later checks, and so that errors speak
// of keys rather than Go types.
func decode(path string, data []byte, out any) *document {
	d := &document{path: path, lines: map[string]int{}}
	text := plainSpaces(string(data))
	var docs []yaml.Node
	if err := yaml.Load([]byte(text), &docs, yaml.WithAllDocuments()); err != nil {
		d.failSyntax(err, text)
		return d
	}
	docs = slices.DeleteFunc(docs, func(n yaml.Node) bool { return len(n.Content) == 0 || isNull(n.Content[0]) })
	if len(docs) > 1 {
		d.failAt(docs[1].Line, `a second YAML document starts here; remove the "---"`)
	} else if len(docs) == 1 {
		d.value("", docs[0].Content[0], reflect.ValueOf(out).Elem(), false)
	}
	return d
}

// quotedOrNoBreak matches a quoted value, after the character before it, or else a no-break space.
var quotedOrNoBreak = regexp.MustCompile(`(?m)(?:^|[\s\x{a0}\[{,])(?:"(?:\\.|[^"\\\n])*"|'(?:''|[^'\n])*')|\x{a0}`)

// plainSpaces replaces the no-break spaces that text pasted from a web page has.
// Those in quotes stay, since a job's name may have one.
func plainSpaces(text string) string {
	return quotedOrNoBreak.ReplaceAllStringFunc(text, func(match string) string {
		if rest, found := strings.CutPrefix(match, "\u00a0"); found {
			return " " + rest
		}
		return match
	})
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func unalias(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// value decodes n, found at the key path at, into v.
func (d *document) value(at string, n *yaml.Node, v reflect.Value, isPath bool) {
	if !d.spend(n) {
		return
	}
	if _, known := d.lines[at]; !known {
		d.lines[at] = n.Line
	}
	n = unalias(n)
	switch target := v.Addr().Interface().(type) {
	case *Secret:
		*target = d.secret(at, n)
	case *Header:
		if n.Kind == yaml.MappingNode {
			target.Secret = d.secret(at, n)
		} else if text, ok := d.text(at, n); ok {
			target.Secret = NewSecret(text)
		}
	case *string, *bool, *int, *float64, *time.Duration, encoding.TextUnmarshaler:
		if text, ok := d.text(at, n); ok {
			if isPath && !filepath.IsAbs(text) {
				text = filepath.Join(filepath.Dir(d.path), text)
			}
			d.fail(at, setScalar(target, text))
		}
	default:
		switch v.Kind() {
		case reflect.Slice:
			d.list(at, n, v, isPath)
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			d.value(at, n, v.Elem(), isPath)
		case reflect.Map:
			d.table(at, n, v)
		default:
			d.section(at, n, v)
		}
	}
}

// readWhole is false once decoding has stopped, when more checks would only mislead.
func (d *document) readWhole() bool { return d.values < maxValues }

func (d *document) spend(n *yaml.Node) bool {
	d.values++
	if d.values == maxValues {
		d.failAt(n.Line, fmt.Sprintf("the file expands to over %d values; use fewer aliases", maxValues))
	}
	return d.readWhole()
}

func setScalar(target any, text string) (err error) {
	switch target := target.(type) {
	case *string:
		*target = text
	case *int:
		*target, err = strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
	case *bool:
		*target, err = parseBool(text)
	case *float64:
		*target, err = strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(*target) || math.IsInf(*target, 0) {
			return fmt.Errorf("%q is not a number; write it like 3 or 2.5", text)
		}
	case *time.Duration:
		*target, err = ParseDuration(text)
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	}
	return err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func (d *document) text(at string, n *yaml.Node) (string, bool) {
	text := strings.TrimSpace(n.Value)
	switch {
	case n.Kind != yaml.ScalarNode:
		d.failf(at, "must be a single value; put it in quotes if it starts with { or [")
	case isNull(n) || text == "":
		d.failf(at, "has no value; give one or remove the key (a # starts a comment unless it is in quotes)")
	case strings.HasPrefix(text, "“") || strings.HasPrefix(text, "‘"):
		d.failf(at, `is in curly quotes; use straight ones (")`)
	case strings.Contains(text, "${"):
		d.failf(at, "${...} is not expanded; write the value out, or for a secret or header write {env: NAME}")
	default:
		return text, true
	}
	return "", false
}

func (d *document) secret(at string, n *yaml.Node) Secret {
	var source struct {
		Env  string `yaml:"env"`
		File string `yaml:"file,path"`
	}
	if n.Kind == yaml.MappingNode {
		d.section(at, n, reflect.ValueOf(&source).Elem())
	}
	var s Secret
	var err error
	switch {
	case (source.Env == "") == (source.File == ""):
		err = errors.New("a secret does not go in this file; write either {env: NAME} or {file: PATH}")
	case source.Env != "":
		s, err = secretFromEnv(source.Env)
	default:
		s, err = SecretFromFile(source.File)
	}
	d.fail(at, err)
	d.secrets = append(d.secrets, s)
	return s
}

// list takes a lone item as a list of one.
func (d *document) list(at string, n *yaml.Node, v reflect.Value, isPath bool) {
	item := v.Type().Elem()
	ofSections := item.Kind() == reflect.Struct && len(fieldsOf(item)) > 0
	items := []*yaml.Node{n}
	switch {
	case n.Kind == yaml.SequenceNode:
		items = n.Content
	case ofSections && isNull(n):
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, node := range items {
		d.value(index(at, i), node, v.Index(i), isPath)
	}
}

func (d *document) table(at string, n *yaml.Node, v reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range d.entries(at, n, 0) {
		item := reflect.New(v.Type().Elem()).Elem()
		d.value(join(at, e.key.Value), e.value, item, false)
		v.SetMapIndex(reflect.ValueOf(e.key.Value), item)
	}
}

func (d *document) section(at string, n *yaml.Node, v reflect.Value) {
	fields := fieldsOf(v.Type())
	for _, e := range d.entries(at, n, 0) {
		key := join(at, e.key.Value)
		d.lines[key] = e.key.Line
		f, known := fields[e.key.Value]
		if !known {
			d.failf(key, "unknown key; %s", suggest(e.key.Value, slices.Sorted(maps.Keys(fields))))
			continue
		}
		d.value(key, e.value, v.FieldByIndex(f.Index), strings.HasSuffix(f.Tag.Get("yaml"), ",path"))
	}
}

func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); key != "" {
			fields[key] = f
		}
	}
	return fields
}

type entry struct{ key, value *yaml.Node }

// maxMergeDepth stops a "<<" that merges itself.
const maxMergeDepth = 8

// entries returns a mapping's own entries, then those that "<<" adds.
func (d *document) entries(at string, n *yaml.Node, depth int) []entry {
	n = unalias(n)
	if isNull(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode || depth > maxMergeDepth {
		d.failf(at, `expected lines of "key: value", with a plain colon and a space`)
		return nil
	}
	var own, merged []entry
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		switch first, repeated := seen[key.Value]; {
		case !d.spend(key):
			return nil
		case key.Value == "<<" && value.Kind == yaml.SequenceNode:
			for _, base := range value.Content {
				merged = append(merged, d.entries(at, base, depth+1)...)
			}
		case key.Value == "<<":
			merged = append(merged, d.entries(at, value, depth+1)...)
		case repeated:
			d.failAt(key.Line, fmt.Sprintf("%s: already set on line %d; keep one", join(at, key.Value), first))
		default:
			seen[key.Value] = key.Line
			own = append(own, entry{key, value})
		}
	}
	for _, e := range merged {
		if _, overridden := seen[e.key.Value]; !overridden {
			seen[e.key.Value] = e.key.Line
			own = append(own, e)
		}
	}
	return own
}
