package store

import (
	"errors"
	"slices"
	"strings"
)

// A Bucket is a named, ordered table of JSON values. Declare one as a constant:
//
//	const tasks = store.Bucket[Task]("tasks")
//
// Its name and the JSON form of T are part of the stored format.
type Bucket[T any] string

// ErrStop ends Each early without an error.
var ErrStop = errors.New("stop iterating")

// Key joins the parts of a compound key. Key(a, "") is the prefix of every key under a.
func Key(parts ...string) string { return strings.Join(parts, "\x00") }

// SplitKey undoes Key.
func SplitKey(key string) []string { return strings.Split(key, "\x00") }

// Get returns the value at key, and whether there is one. One that cannot be read is an error, and is then set aside.
func (b Bucket[T]) Get(tx *Tx, key string) (value T, found bool, err error) {
	raw := table(b).raw(tx, key)
	if raw == nil {
		return value, false, nil
	}
	if err := table(b).decode(tx, key, raw, &value); err != nil {
		return *new(T), false, err
	}
	return value, true, nil
}

// Has reports whether key has a value.
func (b Bucket[T]) Has(tx *Tx, key string) bool { return table(b).raw(tx, key) != nil }

// Put stores value at key.
func (b Bucket[T]) Put(tx *Tx, key string, value T) error {
	return table(b).put(tx, key, value)
}

// Delete removes key, which need not exist.
func (b Bucket[T]) Delete(tx *Tx, key string) error {
	return table(b).delete(tx, key)
}

// Each visits the entries under prefix in key order, and passes over those that cannot be read. fn must not change this
// bucket: range over Keys for that.
func (b Bucket[T]) Each(tx *Tx, prefix string, fn func(key string, value T) error) error {
	return table(b).scan(tx, prefix, func(key string, raw []byte) error {
		var value T
		if table(b).decode(tx, key, raw, &value) != nil {
			return nil //nolint:nilerr // one bad record must not hide the others
		}
		return fn(key, value)
	})
}

// Values lists the values that Each would visit.
func (b Bucket[T]) Values(tx *Tx, prefix string) (values []T, err error) {
	err = b.Each(tx, prefix, func(_ string, value T) error {
		values = append(values, value)
		return nil
	})
	return values, err
}

// Keys lists the keys under prefix in order, without decoding their values.
func (b Bucket[T]) Keys(tx *Tx, prefix string) []string {
	return table(b).keys(tx, prefix, 0)
}

// CountUpTo counts the keys under prefix, and stops at most.
func (b Bucket[T]) CountUpTo(tx *Tx, prefix string, most int) int {
	return len(table(b).keys(tx, prefix, most))
}

// Sequence returns a key part that sorts after every one it has returned before.
func (b Bucket[T]) Sequence(tx *Tx) (string, error) {
	return table(b).sequence(tx)
}

// Load is Get in a transaction of its own.
func (b Bucket[T]) Load(db *DB, key string) (value T, found bool, err error) {
	err = db.View(func(tx *Tx) error {
		value, found, err = b.Get(tx, key)
		return err
	})
	return value, found, err
}

// Save is Put in a transaction of its own.
func (b Bucket[T]) Save(db *DB, key string, value T) error {
	return db.Update(func(tx *Tx) error { return b.Put(tx, key, value) })
}

// DeleteFunc removes the entries under prefix for which drop is true. drop must not change this bucket.
func (b Bucket[T]) DeleteFunc(tx *Tx, prefix string, drop func(key string, value T) bool) error {
	var keys []string
	err := b.Each(tx, prefix, func(key string, value T) error {
		if drop(key, value) {
			keys = append(keys, key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return table(b).delete(tx, keys...)
}

// sweepBatch is how many entries Sweep removes in one transaction.
const sweepBatch = 500

// Sweep is DeleteFunc for a large bucket, and holds up no writer for long: it
// searches a snapshot, and asks drop again as it removes what it found.
func (b Bucket[T]) Sweep(db *DB, drop func(tx *Tx, key string, value T) bool) error {
	var keys []string
	err := db.View(func(tx *Tx) error {
		return b.Each(tx, "", func(key string, value T) error {
			if drop(tx, key, value) {
				keys = append(keys, key)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(keys, sweepBatch) {
		err := db.Update(func(tx *Tx) error {
			for _, key := range batch {
				value, found, err := b.Get(tx, key)
				if found && drop(tx, key, value) {
					err = b.Delete(tx, key)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
