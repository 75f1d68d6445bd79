package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
	"github.com/flink-bp/flink-bp/docs"
)

var update = flag.Bool("update", false, "collect demo.json.gz again from its recording")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"flink-bp": main})
}

func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"flink": serveFlink, "exits": exits, "expand": expand, "gunzip": gunzip},
	})
}

// exits runs "exits CODE COMMAND..." and fails unless the command exits with CODE.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// gunzip runs "gunzip FROM TO".
func gunzip(ts *testscript.TestScript, _ bool, args []string) {
	data, err := readUnzipped(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o600))
}

// expand replaces the variables in a file.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o666))
}

// faults change how a replayed cluster answers.
var faults = map[string]func(http.Handler) http.HandlerFunc{
	"no-heap": func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/taskmanagers/") && strings.HasSuffix(r.URL.Path, "/metrics") {
				_, _ = w.Write([]byte("[]"))
				return
			}
			next.ServeHTTP(w, r)
		}
	},
	"login-page": func(http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<!DOCTYPE html><html><body>Sign in</body></html>")
		}
	},
	"token": func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer open-sesame" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		}
	},
	"no-flame-graph": func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/flamegraph") {
				_, _ = io.WriteString(w, `{"endTimestamp":-2}`)
				return
			}
			next.ServeHTTP(w, r)
		}
	},
	"private-exception": func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/exceptions") {
				const trace = "java.io.IOException: cannot store 'Ann Hara' in db:3306?password=swordfish"
				_, _ = io.WriteString(w, `{"exceptionHistory":{"entries":[{"stacktrace":"`+trace+`"}]}}`)
				return
			}
			next.ServeHTTP(w, r)
		}
	},
	"finished": func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			w.WriteHeader(answer.Code)
			_, _ = w.Write(bytes.ReplaceAll(answer.Body.Bytes(), []byte(`:"RUNNING"`), []byte(`:"FINISHED"`)))
		}
	},
}

// serveFlink runs "flink [FAULT] RECORDING..." on loopback, and sets $FLINK to
// its address and $JOB to the last job's id. "flink down" leaves nothing there.
func serveFlink(ts *testscript.TestScript, _ bool, args []string) {
	cluster := flinktest.Replay()
	var handler http.Handler = cluster
	var recordings []*flinktest.Recording
	for _, arg := range args {
		if fault := faults[arg]; fault != nil {
			handler = fault(handler)
		} else if arg != "down" {
			recording, err := flinktest.Load(arg)
			ts.Check(err)
			recordings = append(recordings, recording)
			ts.Setenv("JOB", recording.JobID)
		}
	}
	cluster.Set(recordings...)
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	ts.Setenv("FLINK", server.URL)
	if args[0] == "down" {
		server.Close()
	}
}

func TestDemoIsARecordingOfRealFlink(t *testing.T) {
	if *update {
		recording, err := flinktest.Load("2.2.0/station")
		require.NoError(t, err)
		client, err := flink.New(flink.Options{Name: "lab", URLs: []string{"http://flink.invalid"}, Transport: flinktest.Replay(recording)})
		require.NoError(t, err)
		snapshot, err := client.Collect(t.Context(), recording.JobID, flink.CollectOptions{})
		require.NoError(t, err)
		encoded, err := json.Marshal(snapshot)
		require.NoError(t, err)
		demoSnapshot = zipped(t, encoded)
		require.NoError(t, os.WriteFile("demo.json.gz", demoSnapshot, 0o666))
	}
	snapshot, err := readSnapshot(bytes.NewReader(demoSnapshot))
	require.NoError(t, err)
	assert.False(t, snapshot.Synthetic)
	assert.Equal(t, diagnose.SnapshotFormat, snapshot.Format)
	assert.NotEmpty(t, snapshot.Profiles)
}

func TestRulePagesShowValidConfiguration(t *testing.T) {
	recording, err := flinktest.Load("2.2.0/healthy")
	require.NoError(t, err)
	server := httptest.NewServer(flinktest.Replay(recording))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "flink-bp.yaml")
	for _, id := range rules.IDs() {
		page, _ := docs.RulePage(id, "en")
		_, example, _ := strings.Cut(page, "```yaml\n")
		require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer("```", "", "sandbox-*", "healthy").Replace(example)), 0o666))
		target, err := bot.FindJob(t.Context(), bot.Clusters{ConfigPath: path, FlinkURL: server.URL}, "healthy")
		require.NoError(t, err, id)
		assert.Equal(t, []diagnose.RuleID{id}, target.Settings.Disabled)
	}
}

func zipped(t *testing.T, data []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, err := writer.Write(data)
	require.NoError(t, errors.Join(err, writer.Close()))
	return out.Bytes()
}

func TestNoFieldOfFormat1IsLost(t *testing.T) {
	file, err := os.Open("testdata/format-1.json.gz")
	require.NoError(t, err)
	defer file.Close()
	data, err := readUnzipped(file)
	require.NoError(t, err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	assert.NoError(t, decoder.Decode(new(diagnose.Snapshot)), "saved snapshots have this field; keep reading it")
}

func TestSavedFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	out := filepath.Join(t.TempDir(), "out")
	demo := demoCmd{outputFlags{Out: out}}
	con := &console{out: io.Discard, err: io.Discard, words: render.In(render.English)}
	require.NoError(t, demo.Run(con))
	require.NoError(t, os.Chmod(filepath.Join(out, snapshotFile), 0o644), "as an earlier release left it")
	require.NoError(t, demo.Run(con))
	files, err := filepath.Glob(filepath.Join(out, "*"))
	require.NoError(t, err)
	require.Len(t, files, 8)
	for _, path := range append(files, out) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
	}
}

func TestSnapshotPastTheLimitIsRefused(t *testing.T) {
	mebibyte := zipped(t, bytes.Repeat([]byte{' '}, 1<<20))
	_, err := readSnapshot(bytes.NewReader(bytes.Repeat(mebibyte, 10*maxSnapshotMiB)))
	assert.ErrorContains(t, err, "over the limit of 128 MiB")
}

func TestSnapshotWithAByteOrderMark(t *testing.T) {
	snapshot, err := readSnapshot(strings.NewReader("\ufeff{\"format\": 1,\r\n\"job\": {\"name\": \"订单\"}}\r\n"))
	require.NoError(t, err)
	assert.Equal(t, "订单", snapshot.Job.Name)
}
