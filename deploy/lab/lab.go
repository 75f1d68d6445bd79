// Package lab embeds the Java sources of the scenario jobs that flink-lab runs.
package lab

import "embed"

// Sources has the jobs in jobs/, what differs between Flink's major versions in
// flink1/ and flink2/, and what goes on the cluster's own class path in server/.
// The jobs in connectors/ use Kafka and Postgres, which services/ feeds.
// autoscaler/ runs Flink's autoscaler.
//
//go:embed jobs flink1 flink2 server connectors services autoscaler
var Sources embed.FS

// POM declares the jars of Kafka and of the connectors.
//
//go:embed pom.xml
var POM []byte

// UDFs is the Python module of the PyFlink job.
//
//go:embed udfs.py
var UDFs []byte
