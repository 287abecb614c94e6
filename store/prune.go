package store

import "slices"

// DeleteFunc removes the entries under prefix for which drop is true. drop must not change this bucket.
func (b Bucket[T]) DeleteFunc(tx *Tx, prefix string, drop func(key string, value T) bool) error {
	var keys []string
	err := b.Each(tx, prefix, func(key string, value T) error {
		if drop(key, value) {
			keys = append(keys, key)
		}
		return nil
	})
	for i := 0; err == nil && i < len(keys); i++ {
		err = b.Delete(tx, keys[i])
	}
	return err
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
