package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

const (
	snapshotFile = "snapshot.json"
	jsonFile     = "report.json"
	markdownFile = "report.md"
	htmlFile     = "report.html"
	stacksFile   = "stacks.folded"
)

// folder is where --out saves one report. Only its owner can read the files.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// savedDocument is a report in words.
type savedDocument interface {
	WriteJSON(io.Writer) error
	WriteMarkdown(io.Writer, []render.Picture) error
}

func (f folder) save(con *console, s *diagnose.Snapshot, report *diagnose.Report, document *render.Document) error {
	return f.saveDrawn(con, s, document, func(p render.Painter) ([]render.Picture, render.Export) {
		pictures := p.Report(s, report)
		return pictures, render.Export{
			Title:     document.Root().Headline,
			Diagnoses: []render.Diagnosis{{Snapshot: s, Document: document, Pictures: pictures}},
		}
	})
}

// saveDrawn saves a document with the pictures and the page that draw makes. The snapshot may be nil.
func (f folder) saveDrawn(
	con *console, s *diagnose.Snapshot, document savedDocument, draw func(render.Painter) ([]render.Picture, render.Export),
) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	if err := f.removeEarlierReport(); err != nil {
		return err
	}
	// The snapshot goes first: everything else can be made again from it.
	if s != nil {
		if err := f.write(snapshotFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(s) }); err != nil {
			return err
		}
	}
	fonts, err := render.LoadFonts(con.font)
	if err != nil {
		return err
	}
	pictures, page := draw(render.Painter{Words: con.words, Fonts: fonts})
	problems := []error{
		f.write(jsonFile, document.WriteJSON),
		f.write(markdownFile, func(w io.Writer) error { return document.WriteMarkdown(w, pictures) }),
		f.write(htmlFile, func(w io.Writer) error { return con.words.WriteHTML(w, page) }),
	}
	if s != nil && len(s.Profiles) > 0 {
		problems = append(problems, f.write(stacksFile, func(w io.Writer) error { return render.WriteFolded(w, s) }))
	}
	if err := errors.Join(append(problems, f.writePictures(con, pictures))...); err != nil {
		return err
	}
	con.tell("cli.saved", diagnose.Text("dir", string(f)), diagnose.Exact("count", len(pictures)))
	return nil
}

func (f folder) writePictures(con *console, pictures []render.Picture) error {
	var problems []error
	warning := ""
	for _, picture := range pictures {
		problems = append(problems, f.write(picture.Name, func(w io.Writer) error {
			_, err := w.Write(picture.PNG)
			return err
		}))
		warning = cmp.Or(warning, picture.Warning)
	}
	if warning != "" {
		fmt.Fprintln(con.err, warning)
	}
	return errors.Join(problems...)
}

var shownPicture = regexp.MustCompile(`(?m)^!\[.*\]\(([\w-]+\.png)\)$`)

// removeEarlierReport keeps one job's pictures from passing for another's. It
// removes only what that report shows, since the folder may hold the user's own files.
func (f folder) removeEarlierReport() error {
	markdown, unread := os.ReadFile(f.path(markdownFile))
	_, missing := os.Stat(f.path(jsonFile))
	if hasReport := unread == nil && missing == nil; !hasReport {
		return nil
	}
	names := []string{stacksFile, snapshotFile}
	for _, link := range shownPicture.FindAllSubmatch(markdown, -1) {
		names = append(names, string(link[1]))
	}
	for _, name := range append(names, htmlFile, markdownFile, jsonFile) {
		if err := os.Remove(f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// write replaces a file whole, so that it does not keep the mode of an earlier one.
func (f folder) write(name string, content func(io.Writer) error) error {
	file, err := os.CreateTemp(string(f), "."+name+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(content(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), f.path(name))
}
