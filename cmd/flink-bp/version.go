package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set with -ldflags "-X main.release=v1.2.3" by builds that have no
// git history to take the version from.
var release string

type versionCmd struct{}

func (versionCmd) Run(con *console) error {
	_, err := fmt.Fprintln(con.out, versionLine())
	return err
}

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionLine() string {
	return fmt.Sprintf("flink-bp %s %s %s/%s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
