package flink

import (
	"strings"

	"github.com/flink-bp/flink-bp/diagnose/jsonlimit"
)

const (
	// maxVertices is several times that of the largest SQL jobs.
	maxVertices = 5000
	// maxSubtasks is Flink's own upper bound on parallelism.
	maxSubtasks = 1 << 15
	// maxNameParts is for the operators, and the columns that SQL lists in their names.
	maxNameParts = 200_000
	// maxNameBytes is for all names and plans of a job together.
	maxNameBytes = 8 << 20
)

// answerLimits hold for every answer from Flink. docs/operations.md states them.
var answerLimits = jsonlimit.Limits{
	"jobs":     20_000,
	"vertices": maxVertices, "nodes": maxVertices, "inputs": 10 * maxVertices,
	"subtasks": maxSubtasks, "parallelism": maxSubtasks, "maxparallelism": maxSubtasks,
	// Checkpoints and exceptions, of which Flink keeps 10 and 16 by default.
	"history": 10_000, "entries": 10_000,
	// The frames of a flame graph.
	"children": 200_000,
}

// checkOperators is for the one list that Flink sends inside strings.
func (j *jobDetail) checkOperators() *jsonlimit.Error {
	parts, bytes := 0, len(j.Name)
	for _, v := range j.Vertices {
		parts += strings.Count(v.Name, " -> ") + strings.Count(v.Name, ", ")
		bytes += len(v.Name)
	}
	for _, node := range j.Plan.Nodes {
		parts += strings.Count(node.Description, "<br/>")
		bytes += len(node.Description)
	}
	switch {
	case parts > maxNameParts:
		return &jsonlimit.Error{What: "operators", Limit: maxNameParts}
	case bytes > maxNameBytes:
		return &jsonlimit.Error{What: "bytes of names", Limit: maxNameBytes}
	}
	return nil
}
