package baseline

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// references holds a job's healthy profiles as gzipped JSON, keyed by slot.
const references = store.Table[[]byte]("history.references")

// A frame in fewer than one sample in this many is left out of a reference.
const rarestFrame = 200

// References are a job's healthy profiles, one for each vertex at most.
type References map[slot]diagnose.Reference

// LoadReferences returns the references stored under key.
func LoadReferences(in store.Scope, key string) (References, error) {
	refs := References{}
	data, found, err := references.Get(in, key)
	if err != nil || !found {
		return refs, err
	}
	text, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = json.NewDecoder(text).Decode(&refs)
	}
	if err != nil {
		return References{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return refs, nil
}

// Save stores the references under key.
func (refs References) Save(in store.Scope, key string) error {
	var data bytes.Buffer
	packer := gzip.NewWriter(&data)
	if err := errors.Join(json.NewEncoder(packer).Encode(refs), packer.Close()); err != nil {
		return err
	}
	return references.Put(in, key, data.Bytes())
}

// Update adds fresh references, and drops those of vertices that the job no longer has.
func (refs References) Update(t *Track, fresh []diagnose.Reference) {
	for s := range refs {
		if t.Run.vertex(s).ID == "" {
			delete(refs, s)
		}
	}
	for _, ref := range fresh {
		if i := slices.IndexFunc(t.Run.Vertices, func(v vertex) bool { return v.ID == ref.Profile.VertexID }); i >= 0 {
			ref.Profile.Root = prune(ref.Profile.Root, ref.Profile.Root.Samples()/rarestFrame)
			refs[t.Run.Vertices[i].Slot] = ref
		}
	}
}

// Of lists the references under the present ids of the track's vertices.
func (refs References) Of(t *Track) (list []diagnose.Reference) {
	for _, v := range t.Run.Vertices {
		if ref, ok := refs[v.Slot]; ok {
			ref.Profile.VertexID = v.ID
			list = append(list, ref)
		}
	}
	return list
}

func prune(f diagnose.Frame, fewest int) diagnose.Frame {
	var kept []diagnose.Frame
	for _, child := range f.Children {
		if child.Samples() >= fewest {
			kept = append(kept, prune(child, fewest))
		}
	}
	f.Children = kept
	return f
}
