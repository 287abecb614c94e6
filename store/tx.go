package store

import "go.etcd.io/bbolt"

// Tx is one transaction. It is valid only inside the function that received it.
type Tx struct {
	db        *DB
	bolt      *bbolt.Tx
	changes   []change
	committed []func()
}

// OnCommit runs fn once the transaction is on disk, and never if it fails.
func (tx *Tx) OnCommit(fn func()) { tx.committed = append(tx.committed, fn) }

// A change is one write, as the journal keeps it.
type change struct {
	Bucket string `json:"bucket"`
	Key    []byte `json:"key,omitempty"`   // none takes the bucket's next sequence number
	Value  []byte `json:"value,omitempty"` // none deletes the key
}

func (c change) apply(tx *bbolt.Tx) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(c.Bucket))
	switch {
	case err != nil:
	case c.Key == nil:
		_, err = bucket.NextSequence()
	case c.Value == nil:
		err = bucket.Delete(c.Key)
	default:
		err = bucket.Put(c.Key, c.Value)
	}
	return err
}

// write is the only way to change the database, so that no change can pass the journal by.
func (tx *Tx) write(c change) error {
	err := c.apply(tx.bolt)
	if err == nil {
		tx.changes = append(tx.changes, c)
	}
	return err
}
