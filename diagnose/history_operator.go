package diagnose

// slowdown is the part of a chain that a rise in cost comes from, as far as can be told.
type slowdown struct {
	operator, frame string
	evidence        []Note
}

// subject is the operator, or failing that the whole chain.
func (s slowdown) subject(v *Vertex) string {
	if s.operator != "" {
		return s.operator
	}
	return v.Name
}

func (j *job) slowerOperator(v *Vertex, _ Shift) slowdown {
	if len(v.Operators) == 1 {
		return slowdown{operator: v.Operators[0].Name}
	}
	return slowdown{}
}
