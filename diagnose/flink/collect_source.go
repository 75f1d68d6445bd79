package flink

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// maxMetricGroups bounds what a job's own metrics add to a Snapshot.
	maxMetricGroups = 40
	// maxReadPartitions is the most partitions of one source whose offsets are read.
	maxReadPartitions = 256
)

// Flink gives metrics with these beginnings to every operator, so they show no connector.
var commonMetrics = regexp.MustCompile(`^(num(Records|Bytes)(In|Out|Send)|current(Input|Output)|rocksdb)`)

// metricGroups returns the first part of the name of each metric under an operator's scope.
func metricGroups(scope string, listed map[string]bool) []string {
	groups := map[string]bool{}
	for name := range listed {
		if rest, ok := strings.CutPrefix(name, scope); ok && !commonMetrics.MatchString(rest) {
			group, _, _ := strings.Cut(rest, ".")
			groups[group] = true
		}
	}
	sorted := slices.Sorted(maps.Keys(groups))
	return sorted[:min(len(sorted), maxMetricGroups)]
}

// offsetMetric fits KafkaSource's currentOffset and the legacy FlinkKafkaConsumer's currentOffsets.
// Its groups are the topic, the partition and that s.
var offsetMetric = regexp.MustCompile(`\.topic\.([^.]+)\.partition\.(\d+)\.currentOffset(s?)$`)

// sourceMetrics are those that a source's connector has beyond Flink's own.
type sourceMetrics struct {
	// delay is the gauge that shows how far behind the source is in event time; or "".
	delay string
	// offsets has the metric of each partition, by the partition's name.
	offsets map[string]string
}

func chooseSourceMetrics(head diagnose.Operator, scope string, listed map[string]bool) (m sourceMetrics) {
	if connector := knowledge.ConnectorOfOperator(head); connector != nil && connector.Delay != "" {
		m.delay = scope + connector.Delay
	}
	m.offsets = map[string]string{}
	for name := range listed {
		if parts := offsetMetric.FindStringSubmatch(name); parts != nil && parts[3] == "" && strings.HasPrefix(name, scope) {
			m.offsets[parts[1]+"-"+parts[2]] = name
		}
	}
	return m
}

// names lists the metrics to read as aggregates.
func (m sourceMetrics) names() []string {
	if len(m.offsets) > maxReadPartitions {
		return []string{m.delay}
	}
	return append(slices.Sorted(maps.Values(m.offsets)), m.delay)
}

func (m measurement) fillSource(v *diagnose.Vertex) {
	for name, offset := range m.source.offsets {
		partition := diagnose.Partition{Name: name}
		// Until a partition's first record its offset is -1, and the step from there is no rate.
		if m.window > 0 && (m.before.aggregates[offset].Sum.Value >= 0 || m.now.aggregates[offset].Sum.Value < 0) {
			partition.Read = m.rate(offset)
		}
		v.Partitions = append(v.Partitions, partition)
	}
	slices.SortFunc(v.Partitions, func(a, b diagnose.Partition) int {
		return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	v.Delay = m.delay(func(r *vertexReading) number { return r.aggregates[m.source.delay].Max })
	for i := range v.Subtasks {
		name := subtaskMetric(i, m.source.delay)
		v.Subtasks[i].Delay = m.delay(func(r *vertexReading) number { return r.perSubtask[name].Value })
		v.Subtasks[i].Partition = m.onlyPartition(i, v.Partitions)
	}
}

// onlyPartition returns the partition whose offset moved just as far as a reader's
// count of records, or "". Transaction markers take offsets too, but are no records.
func (m measurement) onlyPartition(subtask int, partitions []diagnose.Partition) string {
	if m.window == 0 {
		return ""
	}
	counter := subtaskMetric(subtask, m.sourceMetric())
	records := growth(m.before.perSubtask[counter].Value, m.now.perSubtask[counter].Value)
	for _, p := range partitions {
		offset := m.source.offsets[p.Name]
		extra := growth(m.before.aggregates[offset].Sum, m.now.aggregates[offset].Sum).Value - records.Value
		if p.Read.Above(0) && records.Above(0) && extra >= -1 && extra <= 1+0.005*records.Value {
			return p.Name
		}
	}
	return ""
}

// delay is nil until the reader has had a record, when Flink reports -1.
func (m measurement) delay(gauge func(*vertexReading) number) *diagnose.Delay {
	if !gauge(m.now).AtLeast(0) {
		return nil
	}
	delay := &diagnose.Delay{After: gauge(m.now).Reading}
	if m.window > 0 && gauge(m.before).AtLeast(0) {
		delay.Before = gauge(m.before).Reading
	}
	return delay
}

// hasNewLag reports whether a Kafka source has only just fallen behind. Its fetches
// are then too small to show the input rate, but they grow, so that waiting pays.
func hasNewLag(v diagnose.Vertex) bool {
	const least, most = 2000, 120_000 // milliseconds
	return len(v.Partitions) > v.Parallelism && v.Delay != nil && v.Delay.After.Above(least) && v.Delay.After.Below(most)
}

// settleInput watches further windows, while there is time, until they show the
// input rate of every Kafka source that is behind, and the subtasks of fresh trouble. It returns the last whole one.
func (col *collection) settleInput(ctx context.Context, first, last *reading) *diagnose.Snapshot {
	// This much must be left after a window, for its reading and for late stack samples.
	const reserve = 7 * time.Second
	s, readings := col.snapshot(first, last), []*reading{first, last}
	col.fillPartitionInput(s, readings)
	young := hasFreshTrouble(s, last)
	if young {
		col.setBaseline(last)
	}
	for ; young || analysis.NeedsAnotherWindow(s); young = false {
		wait := last.untilNext(col.interval) - time.Since(last.seen)
		if timeLeft(ctx) < wait+reserve || ctxtime.Sleep(ctx, wait) != nil {
			return s
		}
		fresh, err := col.awaitRefresh(ctx, last.refresh, col.interval, false)
		if err != nil {
			return s
		}
		before := last
		last = col.readOnTime(ctx, fresh, secondLatePolls)
		next := col.snapshot(before, last)
		if failures(next) > failures(s) {
			return s
		}
		s, readings = next, append(readings, last)
		col.fillPartitionInput(s, readings)
	}
	return s
}

// failures counts the gaps that are not of our own choosing.
func failures(s *diagnose.Snapshot) int {
	return len(list.Filter(s.Gaps, func(g diagnose.Gap) bool { return g.Reason.ID != notRead.ID }))
}
