package lineage

import (
	"hash/crc32"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// graph has a checksum of each operator's name, sorted. It leaves out chaining,
// parallelism and vertex ids, which a rescale or one added operator changes. It
// is empty while unknown.
type graph []uint32

// sourceBit is set in the checksum of a source, and in no other.
const sourceBit = 1

func isSource(operator uint32) bool { return operator&sourceBit != 0 }

func graphOf(vertices []diagnose.Vertex) (g graph) {
	for _, v := range vertices {
		for _, operator := range v.Chain().Operators {
			sum := crc32.ChecksumIEEE([]byte(operator)) &^ sourceBit
			if strings.HasPrefix(operator, "Source: ") {
				sum |= sourceBit
			}
			g = append(g, sum)
		}
	}
	slices.Sort(g)
	return g
}

// likeness says how near two graphs are. Less is nearer.
type likeness int

const (
	identical likeness = iota
	// similar graphs share a source and more than half of their operators. Jobs that do
	// the same to different inputs are not similar. An unknown graph counts as similar.
	similar
	different
)

func (g graph) compare(other graph) likeness {
	if len(g) == 0 || len(other) == 0 {
		return similar
	}
	shared, sameInput := 0, !slices.ContainsFunc(g, isSource)
	for i, j := 0, 0; i < len(g) && j < len(other); {
		switch {
		case g[i] < other[j]:
			i++
		case g[i] > other[j]:
			j++
		default:
			sameInput = sameInput || isSource(g[i])
			shared, i, j = shared+1, i+1, j+1
		}
	}
	switch most := max(len(g), len(other)); {
	case shared == most:
		return identical
	case 2*shared > most && sameInput:
		return similar
	}
	return different
}
