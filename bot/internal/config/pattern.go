package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// glob matches a whole name. A * stands for any text and a ? for one character.
type glob struct{ re *regexp.Regexp }

func newGlob(text string) glob {
	expr := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(text, "?")))
	return glob{regexp.MustCompile("(?s)^" + expr + "$")}
}

func (g *glob) UnmarshalText(text []byte) error {
	*g = newGlob(string(text))
	return nil
}

func (g glob) matches(name string) bool { return g.re.MatchString(name) }

// Pattern picks jobs by "name" or by "cluster/name", where both parts are globs.
type Pattern struct{ cluster, name glob }

// NewPattern returns the Pattern that text spells.
func NewPattern(text string) Pattern {
	cluster, name, both := strings.Cut(text, "/")
	if !both {
		cluster, name = "*", text
	}
	return Pattern{newGlob(cluster), newGlob(name)}
}

// UnmarshalText is NewPattern.
func (p *Pattern) UnmarshalText(text []byte) error {
	*p = NewPattern(string(text))
	return nil
}

// Matches reports whether the pattern picks the job.
func (p Pattern) Matches(job diagnose.Job) bool {
	return p.cluster.matches(job.Cluster) && p.name.matches(job.Name)
}

// patterns picks what any of its members picks. Left out, it picks every job.
type patterns []Pattern

func (ps patterns) match(job diagnose.Job) bool {
	return ps == nil || slices.ContainsFunc(ps, func(p Pattern) bool { return p.Matches(job) })
}
