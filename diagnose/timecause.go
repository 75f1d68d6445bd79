package diagnose

// timeCause is the rule that names what takes most of a bottleneck's time, or ""
// if nothing does. There is only one, so that a slow sink is not also reported as
// a blocking call.
func (j *job) timeCause(c *choke) RuleID {
	s := c.spot
	switch {
	case s == nil:
		return ""
	case j.hangs(c):
		return "code/stuck"
	// Stacks show where a collection found the thread, not what it costs.
	case j.collecting(c) != nil:
		return ""
	case s.inCheckpoint && j.slowCheckpoints != nil && j.slowCheckpoints.phase == phaseSync:
		return ""
	case s.sink && s.operatorShare >= j.limit(hotSpotShare) && s.activity != blockedOnLock && s.activity != serializing:
		return "sink/slow"
	case s.activity == blockedOnLock && s.operatorShare >= j.limit(hotSpotShare):
		return "code/lock-contention"
	case s.share < j.limit(hotSpotShare):
		return ""
	case s.lookup && s.activity == blockedOnCall:
		return "sql/sync-lookup"
	// A reader that waits for its own system is no fault of the job's code.
	case c.isSource() && s.hops == 0 && !s.decoding && s.activity == blockedOnCall:
		return "capacity/source-lag"
	}
	return map[activity]RuleID{
		computing: "code/cpu", blockedOnCall: "code/blocking-call",
		serializing: "code/serialization", asyncQueueFull: "code/async-capacity", inRocksDB: "state/rocksdb",
	}[s.activity]
}

// timeRule is a rule that fires where timeCause names it.
func timeRule(id RuleID, summaryID string, advise func(j *job, c *choke, f *Finding)) rule {
	return rule{
		id:       id,
		needs:    []Data{DataMetrics, DataStacks},
		explains: explainsBottleneck,
		check: atChokes(func(j *job, c *choke) *Finding {
			if j.timeCause(c) != id {
				return nil
			}
			f := j.cause(c, summaryID, NewNote("evidence.stacks", Exact("subtask", c.spot.profile.Subtask), Nested("spot", c.spot.note())))
			if ms := medianOf(c.hot, cost) * 1000 * c.spot.share; j.Window > 0 && medianOf(c.hot, inRate) >= minRate {
				f.Evidence = append(f.Evidence, NewNote("evidence.per-record", Number("cost", UnitMillis, ms)))
			}
			advise(j, c, &f)
			return &f
		}),
	}
}

// place names the user's line if the stacks have one, and else the operator.
func (j *job) place(c *choke) Value {
	if c.spot.userFrame != "" {
		return FrameName("place", c.spot.userFrame)
	}
	return Text("place", j.subject(c).Text)
}
