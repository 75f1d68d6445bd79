package flink

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
)

// chain is what a collection knows of a vertex apart from any one reading.
type chain struct {
	inputs    []diagnose.Input
	operators []diagnose.Operator
	// feeds is set if another vertex reads this one's output.
	feeds bool
	// scopes has each operator's metric prefix; "" if it has none of its own.
	scopes  []string
	metrics []string
	signals []string
	source  sourceMetrics
	// baseline has the parts that the first reading asked for, and suspected is set if it was a suspect there.
	baseline  parts
	suspected bool
	// earlier has its counters at some earlier times, such as the last sweep.
	earlier []counters
}

func readPlan(job *jobDetail) map[string]*chain {
	nodes := make(map[string]planNode, len(job.Plan.Nodes))
	for _, node := range job.Plan.Nodes {
		nodes[node.ID] = node
	}
	chains := make(map[string]*chain, len(job.Vertices))
	for _, v := range job.Vertices {
		c := &chain{operators: parseChain(v.Name, nodes[v.ID].Description)}
		c.scopes = make([]string, len(c.operators))
		for _, input := range nodes[v.ID].Inputs {
			c.inputs = append(c.inputs, diagnose.Input{From: input.ID, Ship: input.Ship})
		}
		chains[v.ID] = c
	}
	for _, c := range chains {
		for _, input := range c.inputs {
			if from := chains[input.From]; from != nil {
				from.feeds = true
			}
		}
	}
	return chains
}

func (c *chain) chooseMetrics(listed map[string]bool) {
	users := map[string]int{}
	for i, op := range c.operators {
		c.scopes[i] = operatorScope(op.Name, listed)
		users[c.scopes[i]]++
	}
	c.metrics = slices.Clone(taskGauges)
	for i, scope := range c.scopes {
		// Operators of one name overwrite each other's metrics.
		if scope == "" || users[scope] > 1 {
			c.scopes[i] = ""
			continue
		}
		c.operators[i].MetricGroups = metricGroups(scope, listed)
		if i == 0 && c.isSource() {
			c.source = chooseSourceMetrics(c.operators[0], scope, listed)
			c.metrics = append(c.metrics, c.source.names()...)
		}
		for _, name := range []string{
			"numRecordsIn", "numRecordsOut", inGauge, outGauge, "pendingRecords", "cache.hitCount", "cache.missCount",
		} {
			c.metrics = append(c.metrics, scope+name)
		}
	}
	c.metrics = slices.DeleteFunc(c.metrics, func(name string) bool { return !listed[name] })
}

// listed reports whether the metrics to read have been chosen.
func (c *chain) listed() bool { return len(c.metrics) > 0 }

func (c *chain) isSource() bool { return len(c.inputs) == 0 }

func (c *chain) isKeyed() bool {
	return slices.ContainsFunc(c.inputs, func(in diagnose.Input) bool { return in.Ship == "HASH" })
}

// outputWatermarkMetric is that of the chain's last step, since any step may
// assign watermarks. A chain that ends in a sink passes none on.
func (c *chain) outputWatermarkMetric() string {
	for i, op := range slices.Backward(c.operators) {
		if !op.IsSink() && c.scopes[i] != "" && c.feeds {
			return c.scopes[i] + "currentOutputWatermark"
		}
	}
	return ""
}

// sourceMetric counts what a source reads, which its task counters leave out.
func (c *chain) sourceMetric() string {
	if !c.isSource() || c.scopes[0] == "" {
		return ""
	}
	return c.scopes[0] + "numRecordsOut"
}

// hopMetrics count the records that reach each operator after the head.
func (c *chain) hopMetrics() (names []string) {
	for _, scope := range c.scopes[1:] {
		if scope != "" {
			names = append(names, scope+"numRecordsIn")
		}
	}
	return names
}
