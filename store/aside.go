package store

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"
)

// aside keeps the records that botmux could not use, byte for byte, by bucket, key and number.
const aside = Bucket[asideRecord]("set-aside")

// keepAside is how long they are kept and reported.
const keepAside = 90 * 24 * time.Hour

type asideRecord struct {
	At    time.Time `json:"at"`
	Bytes []byte    `json:"bytes"`
}

// SetAside moves a record, if there is one, to where only a person looks.
func (b Bucket[T]) SetAside(tx *Tx, key string) error { return table(b).setAside(tx, key) }

func (t table) setAside(tx *Tx, key string) error {
	raw := t.raw(tx, key)
	if raw == nil {
		return nil
	}
	number, err := aside.Sequence(tx)
	return errors.Join(err, aside.Put(tx, Key(string(t), key, number), asideRecord{At: time.Now(), Bytes: raw}), t.delete(tx, key))
}

// setAsideSoon needs a transaction of its own: the one that found the damage may only read, or be undone.
func (t table) setAsideSoon(found *Tx, key string, raw []byte) {
	if string(t) == string(meta) || string(t) == string(aside) {
		return // without its format, the whole file is refused
	}
	db, damaged := found.db, bytes.Clone(raw)
	go func() {
		_ = db.UpdateFirst(func(tx *Tx) error { // or else the next read tries again
			if !bytes.Equal(t.raw(tx, key), damaged) {
				return ErrStop
			}
			return t.setAside(tx, key)
		})
	}()
}

// SetAside says, for people, which records have been set aside.
func (db *DB) SetAside() (warnings []string) {
	const listed = 10
	var names []string
	_ = db.View(func(tx *Tx) error {
		for _, key := range aside.Keys(tx, "") {
			parts := SplitKey(key)
			names = append(names, strings.Join(parts[:len(parts)-1], "/"))
		}
		return nil
	})
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d damaged record(s) have been set aside in the database's bucket %q, and all else works: %q; "+
		"close any session that `botmux list` shows as failed, and check the disk", len(names), string(aside), names[:min(len(names), listed)])}
}

// PruneAside drops what was set aside long ago.
func PruneAside(tx *Tx, now time.Time) error {
	return aside.DeleteFunc(tx, "", func(_ string, r asideRecord) bool { return now.Sub(r.At) > keepAside })
}
