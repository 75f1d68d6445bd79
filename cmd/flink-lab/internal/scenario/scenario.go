// Package scenario is the lab's catalogue: jobs with a known fault, or with
// none, and what a right diagnosis says about each.
package scenario

import (
	"fmt"
	"strings"
	"time"
)

// Scenario is one job and the truth about it.
type Scenario struct {
	Name string
	// Params are the job's key=value arguments, separated by spaces.
	Params string
}

// WarmUp is how long the job runs before it is diagnosed.
func (s Scenario) WarmUp() time.Duration { return 25 * time.Second }

// Args returns the job's arguments; those in extra override the scenario's.
func (s Scenario) Args(extra ...string) []string { return append(strings.Fields(s.Params), extra...) }

const station = "job=station parallelism=8 checkpoints=0s"

var all = []Scenario{
	{Name: "station", Params: station},
	{Name: "station-unchained", Params: station + " pipeline.operator-chaining.enabled=false"},
	{Name: "station-fixed", Params: station + " rebalance=8"},
	{Name: "healthy", Params: "job=orders shuffle=hash"},
	{Name: "orders", Params: "job=orders"},
	{Name: "fan-out", Params: "job=fan-out rate=400"},
	{Name: "fully-chained", Params: "job=orders shuffle=none rate=400 cost=10"},
	{Name: "checkpoints-expire", Params: "job=orders rate=1000 cost=20 payload=80 checkpoints=2s execution.checkpointing.timeout=4s execution.checkpointing.tolerable-failed-checkpoints=1000"},
}

// Find returns the scenario with the given name.
func Find(name string) (Scenario, error) {
	for _, s := range all {
		if s.Name == name {
			return s, nil
		}
	}
	return Scenario{}, fmt.Errorf("unknown scenario %q; `flink-lab list` names them all", name)
}
