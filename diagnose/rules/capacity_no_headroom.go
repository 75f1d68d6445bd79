package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Above this, a job cannot work off five minutes of downtime in twenty.
var headroomBusy = diagnose.NewThreshold("headroom-busy", diagnose.UnitShare, 0.8)

// It does no harm until the next restart, so it is never more than info.
var noHeadroom = rule{
	id:         "capacity/no-headroom",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataRates},
	thresholds: []diagnose.Threshold{headroomBusy, analysis.TargetBusy},
	check: func(p *pass) {
		for _, v := range p.Ordered {
			checkHeadroom(p, v)
		}
	},
}

func checkHeadroom(p *pass, v *analysis.Node) {
	tight := list.Filter(v.Active, func(sub diagnose.Subtask) bool {
		return sub.Busy.AtLeast(p.Limit(headroomBusy)) && sub.In.AtLeast(analysis.MinRate)
	})
	// A source's own time may be waiting for records.
	mayBeWaiting := v.IsSource() && (v.Stacks == nil || v.Stacks.Chained < p.Limit(analysis.HotSpotShare))
	if len(tight) == 0 || mayBeWaiting || v.Bursting || v.NearestBottleneck() != nil || p.CommitShare(v) > 0 {
		return
	}
	busy := min(list.Median(tight, func(sub diagnose.Subtask) float64 { return sub.Busy.Value }), 0.99)
	f := p.report(v, diagnose.Info, "summary.no-headroom", vertexValue(v))
	f.Subtasks = analysis.Indexes(tight)
	f.evidence("evidence.headroom", diagnose.Share("busy", busy),
		diagnose.Span("downtime", analysis.Downtime), diagnose.Span("recovery", analysis.Downtime*busy/(1-busy)))
	if v.HasSingleReader() {
		f.add(v.Connector().Meaning())
		f.advise("advice.optimise", diagnose.Text("place", v.Name))
		return
	}
	even := v.Total.Busy.AtLeast(busy / p.Limit(analysis.KeyGroupFactor))
	if s, ok := p.ScaleUp(v, tight); ok && s.Parallelism > v.Parallelism && even {
		f.adviseParallelism(v, s.Parallelism)
	} else {
		f.advise("advice.even-out", subtasksValue(tight))
	}
}
