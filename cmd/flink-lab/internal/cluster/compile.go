package cluster

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/flink-bp/flink-bp/deploy/lab"
)

// compile builds one jar from folders of lab.Sources and returns its path. Jars
// are cached by the class path and the sources' content.
func compile(ctx context.Context, classPath []string, folders ...string) (string, error) {
	work, err := os.MkdirTemp("", "flink-lab-javac")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	sources, sum, err := unpack(work, folders)
	if err != nil {
		return "", err
	}
	key := sha256.Sum256(append(sum, joinPaths(classPath)...))
	jar, err := cachePath(fmt.Sprintf("%s-%x.jar", folders[0], key[:8]))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(jar); err == nil {
		return jar, nil
	}
	classes := filepath.Join(work, "classes")
	flags := []string{
		"--release", "11", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-cp", joinPaths(classPath), "-d", classes,
	}
	if err := runTool(ctx, "javac", append(flags, sources...)...); err != nil {
		return "", fmt.Errorf("cannot compile the lab's jobs, which takes a JDK (17): %w", err)
	}
	return jar, writeJar(jar, classes)
}

// unpack writes Java files to dir, and every other file, which is a service
// list, to where the JVM will look for it. It returns the former and a hash of both.
func unpack(dir string, folders []string) (sources []string, sum []byte, err error) {
	services := filepath.Join(dir, "classes", "META-INF", "services")
	if err := os.MkdirAll(services, 0o755); err != nil {
		return nil, nil, err
	}
	hash := sha256.New()
	for _, folder := range folders {
		names, _ := fs.Glob(lab.Sources, folder+"/*")
		for _, name := range names {
			text, err := lab.Sources.ReadFile(name)
			if err != nil {
				return nil, nil, err
			}
			hash.Write(text)
			target := filepath.Join(services, path.Base(name))
			if path.Ext(name) == ".java" {
				target = filepath.Join(dir, path.Base(name))
				sources = append(sources, target)
			}
			if err := os.WriteFile(target, text, 0o644); err != nil {
				return nil, nil, err
			}
		}
	}
	return sources, hash.Sum(nil), nil
}

// writeJar renames the jar into place, so that another lab never reads half of it.
func writeJar(jar, classes string) error {
	file, err := os.CreateTemp(filepath.Dir(jar), "partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	archive := zip.NewWriter(file)
	if err := errors.Join(archive.AddFS(os.DirFS(classes)), archive.Close(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), jar)
}
