package knowledge

import (
	"fmt"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Version is a Flink version, such as "1.20.1" or "2.3-SNAPSHOT"; empty if unknown.
type Version string

// AtLeast compares major and minor numbers. An unknown version counts as the oldest.
func (v Version) AtLeast(other Version) bool {
	return slices.Compare(v.numbers(), other.numbers()) >= 0
}

func (v Version) numbers() []int {
	var major, minor int
	_, _ = fmt.Sscanf(string(v), "%d.%d", &major, &minor) // What cannot be read stays 0.
	return []int{major, minor}
}

// Option is one of Flink's configuration options.
type Option struct {
	// Key is the newest spelling, by which fixes and rules name the option.
	Key string `yaml:"key"`
	// Formerly is its key in the versions before a renaming.
	Formerly struct {
		Key    string  `yaml:"key"`
		Before Version `yaml:"before"`
	} `yaml:"formerly"`
	// Since is the version that added it; empty if every supported version has it.
	Since Version `yaml:"since"`
	// Cluster is set if a job cannot set it for itself.
	Cluster bool `yaml:"cluster"`
	// External is set if it belongs to connectors or to a tool around Flink, and not to Flink's own options.
	External bool `yaml:"external"`
	// Collected is set if its value enters a Snapshot. No other does, since the
	// configuration also holds paths and credentials.
	Collected bool `yaml:"collected"`
}

// OptionOf returns the option that has or had a key, or nil.
func OptionOf(key string) *Option {
	return list.First(Options, func(o *Option) bool { return key != "" && (o.Key == key || o.Formerly.Key == key) })
}

// IsCollected reports whether the value of a key may enter a Snapshot.
func IsCollected(key string) bool {
	option := OptionOf(key)
	return option != nil && option.Collected
}

// KeyIn returns the option's key in a version of Flink.
func (o *Option) KeyIn(version Version) string {
	if o.Formerly.Key != "" && !version.AtLeast(o.Formerly.Before) {
		return o.Formerly.Key
	}
	return o.Key
}

// ValueIn returns the option's value in a cluster, under either key; "" if it is unknown.
func (o *Option) ValueIn(cluster diagnose.Cluster) string {
	if value := cluster.Config[o.Key]; value != "" {
		return value
	}
	return cluster.Config[o.Formerly.Key]
}
