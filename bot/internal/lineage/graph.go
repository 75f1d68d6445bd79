package lineage

import (
	"hash/crc32"
	"slices"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/diagnose"
)

// graph has a checksum of each operator's name, sorted. It leaves out chaining,
// parallelism and vertex ids, which a rescale or one added operator changes. It
// is empty while unknown.
type graph []uint32

func graphOf(vertices []diagnose.Vertex) (g graph) {
	for _, v := range vertices {
		for _, operator := range baseline.OperatorNames(v) {
			g = append(g, crc32.ChecksumIEEE([]byte(operator)))
		}
	}
	slices.Sort(g)
	return g
}

// likeness says how near two graphs are. Less is nearer.
type likeness int

const (
	identical likeness = iota
	// similar graphs share more than half of their operators. An unknown graph counts as similar.
	similar
	different
)

func (g graph) compare(other graph) likeness {
	if len(g) == 0 || len(other) == 0 {
		return similar
	}
	shared := 0
	for i, j := 0, 0; i < len(g) && j < len(other); {
		switch {
		case g[i] < other[j]:
			i++
		case g[i] > other[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	switch most := max(len(g), len(other)); {
	case shared == most:
		return identical
	case 2*shared > most:
		return similar
	}
	return different
}
