package diagnose

import "slices"

// harm is critical once the job is falling behind or is held back most of the time.
func (j *job) harm(c *choke) Severity {
	sources := c.sources()
	catchingUp := slices.ContainsFunc(sources, func(s *vertex) bool { return hasLag(s) && s.Backlog.Growth.below(0) })
	if slices.ContainsFunc(sources, j.lagGrows) || c.pressure > levelLow && !catchingUp || j.hangs(c) {
		return Critical
	}
	return Warning
}

func (c *choke) peakBusy() float64 {
	if len(c.hot) > 0 {
		return c.hot[0].Busy.Value
	}
	return c.Peak.Busy.Value
}

// slowOperator is the one step that takes most of the time; nil if none does.
func (j *job) slowOperator(c *choke) *Operator {
	switch {
	case len(c.Operators) == 1:
		return &c.Operators[0]
	case c.spot != nil && c.spot.operatorShare >= j.limit(hotSpotShare):
		return c.spot.operator
	}
	return nil
}

// subject is what messages call the bottleneck: its slow operator if known.
func (j *job) subject(c *choke) Value {
	if op := j.slowOperator(c); op != nil {
		return Text("operator", op.Name)
	}
	return Text("operator", c.Name)
}

// cause starts a finding that explains a bottleneck.
func (j *job) cause(c *choke, summaryID string, evidence ...Note) Finding {
	f := c.at(j.harm(c), NewNote(summaryID, j.subject(c)))
	f.Subtasks, f.Evidence = indexes(c.hot), evidence
	return f
}

// atChokes makes a rule's check out of a judgement of one bottleneck.
func atChokes(judge func(j *job, c *choke) *Finding) func(*job) []Finding {
	return func(j *job) (found []Finding) {
		for _, c := range j.chokes {
			if f := judge(j, c); f != nil {
				found = append(found, *f)
			}
		}
		return found
	}
}

func (j *job) bottleneck(c *choke) Bottleneck {
	b := Bottleneck{VertexID: c.ID, Vertex: c.Name, Subtasks: indexes(c.hot), Where: j.where(c)}
	if op := j.slowOperator(c); op != nil {
		b.Operator = op.Name
	}
	if c.spot != nil {
		b.Profile, b.HotSpot = c.spot.profile, c.spot.note()
		if c.spot.operatorShare >= j.limit(hotSpotShare) {
			b.Frame = c.spot.userFrame
		}
	}
	return b
}

func (j *job) where(c *choke) Note {
	values := []Value{
		j.subject(c), Share("busy", c.peakBusy()), Exact("parallelism", c.Parallelism),
		Subtasks("subtasks", indexes(c.hot)), Rate("rate", c.Total.In.Value), Share("share", c.spread.hotShare),
	}
	switch {
	case len(c.hot) == 0 || c.Parallelism == 1:
		return NewNote("where.vertex", values...)
	case len(c.hot) == c.Parallelism:
		return NewNote("where.all", values...)
	case c.spread.hotShare > 0:
		return NewNote("where.share", values...)
	}
	return NewNote("where.some", values...)
}
