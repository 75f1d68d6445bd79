package store

import (
	"bytes"
	"encoding/json"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// Scope is where a Table's method runs: in a *Tx, or, given the *DB, in a
// transaction of its own.
type Scope interface {
	read(func(*bolt.Tx) error) error
	write(func(*bolt.Tx) error) error
}

func (db *DB) read(fn func(*bolt.Tx) error) error { return db.bolt.View(fn) }
func (tx *Tx) read(fn func(*bolt.Tx) error) error { return fn(tx.bolt) }

// write does nothing under Check.
func (tx *Tx) write(fn func(*bolt.Tx) error) error {
	if !tx.bolt.Writable() {
		return nil
	}
	return fn(tx.bolt)
}

// Table names a set of records of type T, each under a key of 1 to 32,768 bytes:
//
//	const watches = store.Table[Watch]("watches")
//
// Records are stored as JSON, or as they are if T is []byte. The name and the
// JSON field names are part of the file's format.
type Table[T any] string

// Record is a value with its key.
type Record[T any] struct {
	Key   string
	Value T
}

// Get returns the record under key, and whether there is one.
func (t Table[T]) Get(in Scope, key string) (value T, found bool, err error) {
	err = in.read(func(tx *bolt.Tx) error {
		bucket := tx.Bucket([]byte(t))
		if bucket == nil {
			return nil
		}
		data := bucket.Get([]byte(key))
		if data == nil {
			return nil
		}
		value, err = t.decode(tx, key, data)
		found = err == nil
		return err
	})
	return value, found, err
}

// List returns the records whose keys start with prefix, in key order.
func (t Table[T]) List(in Scope, prefix string) ([]Record[T], error) {
	var records []Record[T]
	err := in.read(func(tx *bolt.Tx) error {
		return t.scan(tx, prefix, func(key string, data []byte) error {
			value, err := t.decode(tx, key, data)
			records = append(records, Record[T]{key, value})
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// Keys returns the keys that start with prefix, in order, without reading their records.
func (t Table[T]) Keys(in Scope, prefix string) ([]string, error) {
	var keys []string
	err := in.read(func(tx *bolt.Tx) error {
		return t.scan(tx, prefix, func(key string, _ []byte) error {
			keys = append(keys, key)
			return nil
		})
	})
	return keys, err
}

// EachSize passes visit every key, in order, with the bytes that it and its record take. visit must not use the store.
func (t Table[T]) EachSize(in Scope, visit func(key string, size int)) error {
	return in.read(func(tx *bolt.Tx) error {
		return t.scan(tx, "", func(key string, data []byte) error {
			visit(key, len(key)+len(data))
			return nil
		})
	})
}

// Put stores value under key, in place of any earlier record.
func (t Table[T]) Put(in Scope, key string, value T) error {
	data, err := encode(value)
	if err == nil {
		err = in.write(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte(t))
			if err != nil {
				return err
			}
			return bucket.Put([]byte(key), data)
		})
	}
	if err != nil {
		return fmt.Errorf("storing %.80q in %s: %w", key, string(t), err)
	}
	return nil
}

// Delete removes the record under key, if there is one.
func (t Table[T]) Delete(in Scope, key string) error {
	return in.write(func(tx *bolt.Tx) error {
		if bucket := tx.Bucket([]byte(t)); bucket != nil {
			return bucket.Delete([]byte(key))
		}
		return nil
	})
}

func (t Table[T]) scan(tx *bolt.Tx, prefix string, visit func(key string, data []byte) error) error {
	bucket := tx.Bucket([]byte(t))
	if bucket == nil {
		return nil
	}
	cursor, start := bucket.Cursor(), []byte(prefix)
	for key, data := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, data = cursor.Next() {
		if err := visit(string(key), data); err != nil {
			return err
		}
	}
	return nil
}

func encode(value any) ([]byte, error) {
	if raw, ok := value.([]byte); ok {
		return raw, nil
	}
	return json.Marshal(value)
}

func (t Table[T]) decode(tx *bolt.Tx, key string, data []byte) (value T, err error) {
	if raw, ok := any(&value).(*[]byte); ok {
		// bbolt's bytes are only valid during the transaction.
		*raw = bytes.Clone(data)
		return value, nil
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("store %s: record %.80q in %s is damaged (%w): %s",
			tx.DB().Path(), key, string(t), err, remedy)
	}
	return value, nil
}
