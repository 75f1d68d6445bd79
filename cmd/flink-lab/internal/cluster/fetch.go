package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/deploy/lab"
)

// cached returns a folder of the user's cache, which fill makes the first time.
// It is renamed into place, so that a fetch that fails halfway leaves nothing.
func cached(name string, fill func(dir string) error) (string, error) {
	dir, err := cachePath(name)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := fill(partial); err != nil {
		return "", err
	}
	return dir, os.Rename(partial, dir)
}

// mavenJars returns the class path of a profile in the lab's pom.xml.
func mavenJars(ctx context.Context, profile string) (string, error) {
	sum := sha256.Sum256(lab.POM)
	dir, err := cached(fmt.Sprintf("%s-%x", profile, sum[:8]), func(dir string) error {
		pom := filepath.Join(dir, "pom.xml")
		if err := os.WriteFile(pom, lab.POM, 0o644); err != nil {
			return err
		}
		return runTool(ctx, "mvn", "--batch-mode", "--quiet", "--file", pom, "--activate-profiles", profile,
			"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+dir)
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch the jars of %s, which takes Maven: %w", profile, err)
	}
	return filepath.Join(dir, "*"), nil
}

// pipInstall returns a folder with a package from PyPI in it.
func pipInstall(ctx context.Context, name, version string, flags ...string) (string, error) {
	return cached(name+"-"+version, func(dir string) error {
		return runTool(ctx, "python3",
			append([]string{"-m", "pip", "install", "--quiet", "--target", dir, name + "==" + version}, flags...)...)
	})
}

// addConnectors puts the connectors for this Flink on its class path.
func (i *installation) addConnectors(ctx context.Context) error {
	if strings.HasPrefix(i.version, "1.18.") {
		return fmt.Errorf("the lab has connectors for Flink 1.20 and later, not for %s", i.version)
	}
	jars, err := mavenJars(ctx, "flink"+i.version[:1])
	if err != nil {
		return err
	}
	// Flink CDC replaces some of Debezium's classes, so it must come first.
	first, _ := filepath.Glob(filepath.Join(filepath.Dir(jars), "flink-*.jar"))
	python, _ := filepath.Glob(filepath.Join(i.home, "opt", "flink-python-*.jar"))
	i.classPath = slices.Concat(i.classPath, first, []string{jars}, python)
	return nil
}

// pythonParams fetches PyFlink and returns the settings with which a job finds it and the lab's functions.
func (c *Cluster) pythonParams(ctx context.Context) ([]string, error) {
	packages, err := pipInstall(ctx, "apache-flink", c.Version)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch PyFlink, which takes Python 3.9 to 3.11 with pip: %w", err)
	}
	python := filepath.Join(c.Dir, "python")
	params := []string{"python.executable=" + python, "python.client.executable=" + python}
	if _, err := os.Stat(python); err == nil {
		return params, nil
	}
	script := fmt.Appendf(nil, "#!/bin/sh\nPYTHONPATH=\"$PYTHONPATH:%s:%s\" exec python3 \"$@\"\n", packages, c.Dir)
	return params, errors.Join(
		os.WriteFile(filepath.Join(c.Dir, "udfs.py"), lab.UDFs, 0o644), os.WriteFile(python, script, 0o755))
}
