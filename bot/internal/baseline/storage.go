package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/flink-bp/flink-bp/store"
)

const (
	// tracks holds, under the job's key: a line of JSON, each model's season after
	// a byte that counts its hours, and the recent rows.
	tracks = store.Table[[]byte]("history.tracks")
	// days holds the hourly rows of one day in UTC, under the key, a NUL and the date.
	days = store.Table[[]byte]("history.days")
)

// ErrDamaged means that a job's stored history cannot be read. Forget removes it.
var ErrDamaged = errors.New("stored history is damaged")

func dayKey(key string, at int64) string {
	return key + "\x00" + time.UnixMilli(at).UTC().Format(time.DateOnly)
}

// Load returns the history stored under key, or an empty one. The hourly archive
// is read only if it comes to be needed.
func Load(db *store.DB, key string) (*Track, error) {
	data, found, err := tracks.Get(db, key)
	if err != nil || !found {
		return new(Track), err
	}
	t := &Track{readHours: func() (hours []row, err error) {
		records, err := days.List(db, key+"\x00")
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			hours, err = decodeRows(hours, r.Value)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
			}
		}
		return hours, nil
	}}
	if err := t.unpack(data); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return t, nil
}

func (t *Track) unpack(data []byte) (err error) {
	text, data, _ := bytes.Cut(data, []byte("\n"))
	if err := json.Unmarshal(text, &t.memory); err != nil {
		return err
	}
	for _, m := range t.Models {
		if m == nil || m.Column >= columns || len(data) == 0 || len(data) <= 2*int(data[0]) {
			return errCutShort
		}
		end := 1 + 2*int(data[0])
		m.Season, data = data[1:end], data[end:]
	}
	if _, err := decodeRows(nil, t.Unjudged); err != nil {
		return err
	}
	t.recent, err = decodeRows(make([]row, 0, recentRows+1), data)
	return err
}

// Packed is a Track made ready for storing, which takes far less memory.
type Packed struct {
	track         []byte
	hours         []row
	replacesHours bool
	// The keys of the batches lack the job's.
	batches []store.Record[[]byte]
}

// Pack encodes the track and the hours and batches that were finished since the last Pack.
func (t *Track) Pack() (Packed, error) {
	text, err := json.Marshal(t.memory)
	size := len(text) + 1 + len(t.Models)*(1+2*hoursPerWeek) +
		len(t.recent)*(rowHeader+(1+len(t.Run.Vertices))*(cellHeader+4*int(columns)))
	data := append(append(make([]byte, 0, size), text...), '\n')
	for _, m := range t.Models {
		data = append(append(data, byte(len(m.Season)/2)), m.Season...)
	}
	p := Packed{track: appendRows(data, t.recent...), hours: t.unsaved, replacesHours: t.replacesHours}
	for _, b := range t.batches {
		p.batches = append(p.batches, b.pack())
	}
	t.unsaved, t.batches, t.replacesHours = nil, nil, false
	return p, err
}

// Save stores the track under key, and removes the days that have expired.
func (p Packed) Save(tx *store.Tx, key string) error {
	if p.replacesHours {
		if err := deleteDays(tx, key, key+"\x01"); err != nil {
			return err
		}
	}
	for _, r := range p.hours {
		data, found, err := days.Get(tx, dayKey(key, r.at))
		if err == nil && !found {
			err = deleteDays(tx, key, dayKey(key, r.at-Retention.Milliseconds()))
		}
		if err == nil {
			err = days.Put(tx, dayKey(key, r.at), appendRows(data, r))
		}
		if err != nil {
			return err
		}
	}
	for _, b := range p.batches {
		if err := Samples.Put(tx, key+b.Key, b.Value); err != nil {
			return err
		}
	}
	return tracks.Put(tx, key, p.track)
}

// Forget removes what is stored under key, but for the Samples, which are left to expire.
func Forget(tx *store.Tx, key string) error {
	return errors.Join(deleteDays(tx, key, key+"\x01"), tracks.Delete(tx, key), references.Delete(tx, key))
}

func deleteDays(tx *store.Tx, key, before string) error {
	stored, err := days.Keys(tx, key+"\x00")
	for _, name := range stored {
		if err == nil && name < before {
			err = days.Delete(tx, name)
		}
	}
	return err
}
