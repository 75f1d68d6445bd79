package store

import (
	"crypto/rand"
	"errors"

	bolt "go.etcd.io/bbolt"
)

var idKey, predatesKey = []byte("id"), []byte("predates-id")

// identity tells a store, and every copy of it, from other stores.
type identity struct {
	// id is empty until a release that knows of ids opens the store.
	id string
	// predates is set if the store had records by then, so a copy without an id may be its own.
	predates bool
}

// mayReplace reports whether a backup is this store's, or has nothing in it.
func (own identity) mayReplace(backup identity) bool {
	if backup.id == "" {
		return own.predates || !backup.predates
	}
	return backup.id == own.id
}

func readIdentity(tx *bolt.Tx) identity {
	if meta := tx.Bucket(metaBucket); meta != nil && meta.Get(idKey) != nil {
		return identity{string(meta.Get(idKey)), meta.Get(predatesKey) != nil}
	}
	var found identity
	_ = tx.ForEach(func(name []byte, _ *bolt.Bucket) error { // It fails only if this function does.
		found.predates = found.predates || string(name) != string(metaBucket)
		return nil
	})
	return found
}

func identityOf(path string) (found identity, err error) {
	err = view(path, func(tx *bolt.Tx, _ int64) error {
		found = readIdentity(tx)
		_, err := readFormat(tx)
		return err
	})
	if errors.Is(err, errEmptyFile) {
		return identity{}, nil
	}
	return found, err
}

// identify gives the store an id, if it has none.
func identify(file *bolt.DB) (own identity, err error) {
	err = file.View(func(tx *bolt.Tx) error {
		own = readIdentity(tx)
		return nil
	})
	if err != nil || own.id != "" {
		return own, err
	}
	const idLength = 10
	own.id = rand.Text()[:idLength]
	return own, file.Update(func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if own.predates {
			if err := meta.Put(predatesKey, []byte("true")); err != nil {
				return err
			}
		}
		return meta.Put(idKey, []byte(own.id))
	})
}
