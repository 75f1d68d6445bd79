package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

var (
	//go:embed html/page.html
	pageTemplate string
	//go:embed html/page.css
	pageStyle string
	//go:embed html/flame.js
	pageScript string
)

// Export is what goes into one self-contained HTML page. All of its text is plain.
type Export struct {
	Title string
	// Fields sum up the whole, and Notices are its small print.
	Fields  []Field
	Notices []string
	// Timeline is oldest first.
	Timeline []Event
	// Pictures are of the whole, such as a trend.
	Pictures  []Picture
	Diagnoses []Diagnosis
}

// Event is one line of a timeline.
type Event struct {
	At   time.Time
	Text string
	// Note is what a person wrote; may be empty.
	Note string
}

// Diagnosis is a report with what it was made from.
type Diagnosis struct {
	Snapshot *diagnose.Snapshot
	Document *Document
	Pictures []Picture
}

// htmlDiagnosis is a Diagnosis as the template reads it.
type htmlDiagnosis struct {
	Diagnosis
	Root   Root
	Flames []htmlFlame
}

func (w Words) htmlFuncs() template.FuncMap {
	return template.FuncMap{
		"say":   func(id string) string { return w.text(id) },
		"clean": Clean,
		"time":  func(t time.Time) string { return t.In(w.zone).Format("2006-01-02 15:04:05 MST") },
		"png": func(data []byte) template.URL {
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
		},
	}
}

// WriteHTML writes a page that loads nothing, and whose policy lets only its own script and style run.
func (w Words) WriteHTML(out io.Writer, e Export) error {
	page, err := template.New("page").Funcs(w.htmlFuncs()).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(out, struct {
		Export
		Parts  []htmlDiagnosis
		Lang   Lang
		Policy string
		Style  template.CSS
		Script template.JS
	}{
		Export: e, Lang: w.lang,
		Parts: mapped(e.Diagnoses, func(d Diagnosis) htmlDiagnosis {
			return htmlDiagnosis{d, d.Document.Root(), w.htmlFlames(d.Snapshot, d.Document)}
		}),
		Policy: "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; " +
			"style-src " + sourceHash(pageStyle) + "; script-src " + sourceHash(pageScript),
		Style: template.CSS(pageStyle), Script: template.JS(pageScript),
	})
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
