package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// A table is a Bucket without its type. The work is done here, since Go compiles a Bucket's methods anew for each type.
type table string

func (t table) raw(tx *Tx, key string) []byte {
	if bucket := tx.bolt.Bucket([]byte(t)); bucket != nil {
		return bucket.Get([]byte(key))
	}
	return nil
}

func (t table) decode(tx *Tx, key string, raw []byte, into any) error {
	if err := json.Unmarshal(raw, into); err != nil {
		t.setAsideSoon(tx, key, raw)
		return fmt.Errorf("record %q in %s is damaged, and is being set aside: %w", key, string(t), err)
	}
	return nil
}

func (t table) put(tx *Tx, key string, value any) error {
	raw, err := json.Marshal(value)
	if err != nil || bytes.Equal(raw, t.raw(tx, key)) {
		return err
	}
	return tx.write(change{Bucket: string(t), Key: []byte(key), Value: raw})
}

func (t table) delete(tx *Tx, keys ...string) (err error) {
	for _, key := range keys {
		if err == nil && t.raw(tx, key) != nil {
			err = tx.write(change{Bucket: string(t), Key: []byte(key)})
		}
	}
	return err
}

// scan ends without an error if fn returns ErrStop.
func (t table) scan(tx *Tx, prefix string, fn func(key string, raw []byte) error) error {
	bucket := tx.bolt.Bucket([]byte(t))
	if bucket == nil {
		return nil
	}
	cursor, start := bucket.Cursor(), []byte(prefix)
	for key, raw := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, raw = cursor.Next() {
		if err := fn(string(key), raw); errors.Is(err, ErrStop) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// keys lists no more than most, unless that is 0.
func (t table) keys(tx *Tx, prefix string, most int) (keys []string) {
	_ = t.scan(tx, prefix, func(key string, _ []byte) error {
		if keys = append(keys, key); len(keys) == most {
			return ErrStop
		}
		return nil
	})
	return keys
}

func (t table) sequence(tx *Tx) (string, error) {
	if err := tx.write(change{Bucket: string(t)}); err != nil {
		return "", err
	}
	return fmt.Sprintf("%016x", tx.bolt.Bucket([]byte(t)).Sequence()), nil
}
