package diagnose

// Backlog is what waits in the external system in front of a source.
type Backlog struct {
	Records Reading `json:"records,omitzero"`
	// Growth is the change of Records over the window, per second. Kafka's count
	// moves in steps, so there it says little about a window of seconds.
	Growth Reading `json:"growth,omitzero"`
	// Trend is zero unless Prometheus shows one.
	Trend LagTrend `json:"trend,omitzero"`
}

// LagTrend is a steady change of a backlog over the last minutes.
type LagTrend struct {
	Span Millis `json:"span_ms"`
	// Growth, and what the source Read meanwhile, are in records per second.
	Growth float64 `json:"growth"`
	Read   float64 `json:"read"`
}

// Delay is the age, in milliseconds, of the last record that a reader passed on,
// at both ends of the window.
type Delay struct {
	Before Reading `json:"before,omitzero"`
	After  Reading `json:"after,omitzero"`
}

// Partition is a partition of a topic that a source reads.
type Partition struct {
	// Name is topic-number, as Kafka writes it.
	Name string `json:"name"`
	// Read is in messages per second. It is unknown in a first look, and for a
	// source with very many partitions.
	Read Reading `json:"read,omitzero"`
}
