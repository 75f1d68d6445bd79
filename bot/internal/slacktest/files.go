package slacktest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
	"unicode/utf8"
)

// File is a file that was shared in a message.
type File struct {
	Name, Title, Alt string
	Data             []byte
}

type upload struct {
	File
	length    int
	completed bool
}

func (s *Server) reserveUpload(form url.Values) reply {
	length, _ := strconv.Atoi(form.Get("length"))
	if length <= 0 || form.Get("filename") == "" {
		return s.reject("invalid_arguments", "an upload needs a filename and a length")
	}
	if utf8.RuneCountInString(form.Get("alt_txt")) > 1000 {
		return s.reject("alt_txt_too_large", form.Get("filename"))
	}
	id := fmt.Sprint("F", s.next())
	s.files[id] = &upload{File: File{Name: form.Get("filename"), Alt: form.Get("alt_txt")}, length: length}
	return reply{"ok": true, "file_id": id, "upload_url": s.base + "/upload/" + id}
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	part, _, err := r.FormFile("file")
	var data []byte
	if err == nil {
		data, err = io.ReadAll(part)
	}
	s.serve(w, UploadBytes, func() (int, reply) {
		file := s.files[r.PathValue("file")]
		if err != nil || file == nil {
			return http.StatusBadRequest, failure("invalid_upload")
		}
		if len(data) != file.length {
			return http.StatusBadRequest, s.reject("invalid_upload", "the length differs from the one announced")
		}
		file.Data = data
		return http.StatusOK, reply{"ok": true}
	})
}

func (s *Server) completeUpload(form url.Values) reply {
	var files []struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}
	if err := json.Unmarshal([]byte(form.Get("files")), &files); err != nil || len(files) == 0 || len(files) > 10 {
		return s.reject("invalid_arguments", "files must list 1 to 10 uploads")
	}
	channel, comment := form.Get("channel_id"), form.Get("initial_comment")
	if code := s.refusal(channel); code != "" {
		return failure(code)
	}
	m := &Message{
		Channel: channel, TS: s.nextTS(), Thread: s.thread(channel, form.Get("thread_ts")),
		Text: comment, Pings: pings(comment, true), Versions: []Version{{time.Now(), comment}},
	}
	for _, f := range files {
		file := s.files[f.ID]
		if file == nil || file.completed || file.Data == nil {
			return failure("file_not_found")
		}
		file.completed, file.Title = true, f.Title
		m.Files = append(m.Files, file.File)
	}
	s.messages = append(s.messages, m)
	return reply{"ok": true, "files": files}
}
