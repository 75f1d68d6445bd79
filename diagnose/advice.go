package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// advise returns the advice with message "advice.<id>" and its "risk.<id>".
func advise(id string, snippet Snippet, values ...Value) Advice {
	return Advice{Action: NewNote("advice."+id, values...), Risk: NewNote("risk."+id, values...), Snippet: snippet}
}

// suggest returns advice that carries no risk worth naming.
func suggest(id string, snippet Snippet, values ...Value) Advice {
	return Advice{Action: NewNote("advice."+id, values...), Snippet: snippet}
}

func wontHelp(ids ...string) (notes []Note) {
	for _, id := range ids {
		notes = append(notes, NewNote("wont."+id))
	}
	return notes
}

func java(format string, args ...any) Snippet { return Snippet{"java", fmt.Sprintf(format, args...)} }
func sql(code string) Snippet                 { return Snippet{"sql", code} }

// setting is a configuration key and its value.
type setting struct{ key, value string }

// clusterConfig is for settings that only the cluster's configuration file can hold.
func (j *job) clusterConfig(settings ...setting) Snippet {
	lines := []string{"# flink-conf.yaml"}
	if j.versionAtLeast(1, 19) {
		lines[0] = "# config.yaml"
	}
	for _, s := range settings {
		lines = append(lines, s.key+": "+s.value)
	}
	return Snippet{"yaml", strings.Join(lines, "\n")}
}

// jobConfig is for settings of the job, which a SQL job makes with SET.
func (j *job) jobConfig(settings ...setting) Snippet {
	if !j.isSQL() {
		return j.clusterConfig(settings...)
	}
	var lines []string
	for _, s := range settings {
		lines = append(lines, fmt.Sprintf("SET '%s' = '%s';", s.key, s.value))
	}
	return sql(strings.Join(lines, "\n"))
}

// The SQL planner describes its operators as "[4]:Calc(select=[...])".
var sqlPlan = regexp.MustCompile(`^\[\d+\]:(\w+)\(`)

// sqlKind is the SQL operation, such as "Calc"; "" for any other operator.
func (o Operator) sqlKind() string {
	if parts := sqlPlan.FindStringSubmatch(o.Plan); parts != nil {
		return parts[1]
	}
	return ""
}

func (o Operator) is(sqlKinds ...string) bool { return slices.Contains(sqlKinds, o.sqlKind()) }

// find returns the vertex's first operator of one of the SQL kinds, or nil.
func (v *vertex) find(sqlKinds ...string) *Operator {
	if i := slices.IndexFunc(v.Operators, func(op Operator) bool { return op.is(sqlKinds...) }); i >= 0 {
		return &v.Operators[i]
	}
	return nil
}

func (v *vertex) isSQL() bool {
	return slices.ContainsFunc(v.Operators, func(op Operator) bool { return op.sqlKind() != "" })
}

func (j *job) isSQL() bool { return slices.ContainsFunc(j.vertices, (*vertex).isSQL) }

func (j *job) backend() string {
	if j.Checkpoints == nil {
		return ""
	}
	return j.Checkpoints.Backend
}

func (j *job) usesRocksDB() bool { return strings.Contains(j.backend(), "RocksDB") }

func (j *job) usesHeap() bool {
	return slices.Contains([]string{"HashMapStateBackend", "MemoryStateBackend", "FsStateBackend"}, j.backend())
}

// adviseScaling adds the advice to give a bottleneck more subtasks, and its forecast.
func (j *job) adviseScaling(c *choke, f *Finding) {
	s, ok := j.scaleUp(c.vertex, c.hot)
	if !ok {
		return
	}
	if s.parallelism > c.Parallelism {
		f.Advice = append(f.Advice, j.scalingAdvice(c.vertex, s))
		f.forecast = j.forecast(c, fix{change: NewNote("fix.parallelism", Exact("parallelism", s.parallelism)), capacity: s.capacity})
		if f.forecast != nil {
			f.forecast.Parallelism = s.parallelism
		}
	}
	switch {
	case s.capped && c.MaxParallelism == 1:
		f.Advice = append(f.Advice, advise("non-parallel", Snippet{}, c.value()))
	case s.capped:
		f.Advice = append(f.Advice, j.maxParallelismAdvice(c.origin(), 2*s.parallelism))
	}
}

func (j *job) scalingAdvice(v *vertex, s sizing) Advice {
	snippet := java(".setParallelism(%d)  // on each operator of the chain", s.parallelism)
	if v.isSQL() {
		snippet = j.jobConfig(setting{"parallelism.default", fmt.Sprint(s.parallelism)})
	}
	// Vertices of one slot sharing group share slots, so only its widest one counts.
	slots := s.parallelism
	for _, other := range j.vertices {
		if other.SlotSharingGroup == v.SlotSharingGroup {
			slots = min(slots, max(s.parallelism-other.Parallelism, 0))
		}
	}
	room := NewNote("slots.none")
	switch {
	case slots > 0 && j.Cluster.FreeSlots.Known:
		room = NewNote("slots.free", Count("count", slots), Exact("free", int(j.Cluster.FreeSlots.Value)))
	case slots > 0:
		room = NewNote("slots.more", Count("count", slots))
	}
	id := "scale"
	switch {
	case v.isSource():
		id = "scale-source"
	case v.origin().isKeyed():
		id = "scale-keyed"
	}
	return advise(id, snippet, Text("vertex", v.origin().nameIfKeyed(v)), Exact("from", v.Parallelism), Exact("to", s.parallelism),
		Exact("groups", v.origin().MaxParallelism), Nested("slots", room))
}

// nameIfKeyed names a keyed origin together with v, since a FORWARD edge between
// them holds only while they have one parallelism.
func (origin *vertex) nameIfKeyed(v *vertex) string {
	if origin != v && origin.isKeyed() {
		return origin.Name + " … " + v.Name
	}
	return v.Name
}

func (j *job) maxParallelismAdvice(keyed *vertex, atLeast int) Advice {
	// 720 and its multiples have many divisors, so most parallelisms load evenly.
	value := min(720*((2*atLeast+719)/720), 32400)
	return advise("max-parallelism", j.jobConfig(setting{"pipeline.max-parallelism", fmt.Sprint(value)}),
		Exact("from", keyed.MaxParallelism), Exact("to", value))
}

// adviseRebalance spreads a slow operator that holds no keyed state over all
// subtasks. It reports false if the operator is bound to the keys or splits.
func (j *job) adviseRebalance(c *choke, f *Finding) bool {
	op := j.slowOperator(c)
	if op == nil || c.isSQL() {
		return false
	}
	id := "rebalance"
	if op.Depth == 0 && c.origin() == c.vertex {
		if id = "unkey"; !c.isKeyed() || !j.isStateless(c.vertex) {
			return false
		}
	}
	part := 1.0
	if c.spot != nil && op.Depth > 0 {
		part = c.spot.operatorShare
	}
	s := sizeFor(j.needed(c.vertex), max(trueRate(c.hot)/part, minRate), max(c.Parallelism, 2), 0)
	f.Advice = append(f.Advice, advise(id,
		java("stream\n    .rebalance()\n    .map(...)  // the slow operator\n    .setParallelism(%d)", s.parallelism),
		Text("operator", op.Name), Exact("parallelism", s.parallelism)))
	if f.forecast = j.forecast(c, fix{NewNote("fix.rebalance"), s.capacity, 1 - part}); f.forecast != nil {
		f.forecast.Parallelism = s.parallelism
	}
	return true
}
