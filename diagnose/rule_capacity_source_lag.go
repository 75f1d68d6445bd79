package diagnose

// Lag behind a bottleneck is that bottleneck's evidence. Here the limit is outside
// the job, or in a fetcher thread that Flink's busy time does not see.
var sourceLagRule = rule{
	id:       "capacity/source-lag",
	needs:    []Data{DataMetrics, DataRates, DataBacklog},
	explains: explainsBottleneck,
	check: func(j *job) (found []Finding) {
		for _, v := range j.vertices {
			free := v.chokeDownstream() == nil && !v.Peak.Backpressured.above(levelOK)
			waitsInReader := v.choke != nil && j.timeCause(v.choke) == "capacity/source-lag"
			if !v.isSource() || !j.lagGrows(v) || !free && !waitsInReader {
				continue
			}
			f := v.at(Warning, NewNote("summary.source-lag", v.value()))
			f.Evidence = []Note{lagEvidence(v), NewNote("evidence.reads", Rate("rate", v.Total.In.Value), Count("count", v.Parallelism))}
			f.Advice = []Advice{suggest("source-limits", Snippet{})}
			if v.Total.In.atLeast(minRate) {
				s := sizeFor(j.needed(v), v.Total.In.Value/float64(max(v.Parallelism, 1)), v.Parallelism+1, 0)
				f.Advice = append(f.Advice, j.scalingAdvice(v, s))
			}
			f.WontHelp = wontHelp("downstream-lag")
			found = append(found, f)
		}
		return found
	},
}
