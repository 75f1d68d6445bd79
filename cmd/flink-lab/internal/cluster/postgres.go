package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// tether runs a server until standard input closes. SIGQUIT is Postgres's immediate shutdown.
const tether = `exec 3<&0; "$@" & server=$!; { read -r _ <&3; kill -QUIT $server; } & wait $server`

// startPostgres starts an empty database, in which the user "lab" needs no password.
func (c *Cluster) startPostgres(ctx context.Context, port int) (*process, error) {
	bin, err := postgresPrograms()
	if err != nil {
		return nil, err
	}
	data := filepath.Join(c.Dir, "postgres-data")
	initdb := exec.CommandContext(ctx, filepath.Join(bin, "initdb"),
		"--pgdata", data, "--username=lab", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
	initdb.Dir = c.Dir
	server := exec.Command("sh", "-c", tether, "sh", filepath.Join(bin, "postgres"), "-D", data,
		"-h", loopback, "-p", strconv.Itoa(port), "--unix_socket_directories=", "--fsync=off", "--max_connections=200",
		"--wal_level=logical", "--max_replication_slots=100", "--max_wal_senders=40")
	// Postgres refuses to run as root, and its user must be able to reach the data.
	if err := errors.Join(os.Chmod(c.Dir, 0o711), os.Mkdir(data, 0o700), dropRoot(data, initdb, server)); err != nil {
		return nil, err
	}
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return c.start("postgres", server)
}

// postgresPrograms finds the folder of initdb and postgres, which Debian keeps off the PATH.
func postgresPrograms() (string, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 {
		return "", errors.New("the connector scenarios need Postgres: install it, or put its initdb on the PATH")
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1])
	return filepath.Dir(initdb), err
}
