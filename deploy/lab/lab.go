// Package lab embeds the Java sources of the scenario jobs that flink-lab runs.
package lab

import "embed"

// Sources has the jobs in jobs/, what differs between Flink's major versions in
// flink1/ and flink2/, and what goes on the cluster's own class path in server/.
//
//go:embed jobs flink1 flink2 server
var Sources embed.FS
