package store

import "go.etcd.io/bbolt"

// Tx is one transaction. It is valid only inside the function that received it.
type Tx struct {
	bolt      *notingTx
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

// notingTx is as much of bbolt's transaction as we use. It notes each write, so that none can pass the journal by.
type notingTx struct {
	files   *files
	raw     *bbolt.Tx
	changes []change
}

func (tx *notingTx) DB() *files { return tx.files }

func (tx *notingTx) Bucket(name []byte) *notingBucket {
	if bucket := tx.raw.Bucket(name); bucket != nil {
		return &notingBucket{tx, bucket, string(name)}
	}
	return nil
}

func (tx *notingTx) CreateBucketIfNotExists(name []byte) (*notingBucket, error) {
	bucket, err := tx.raw.CreateBucketIfNotExists(name)
	return &notingBucket{tx, bucket, string(name)}, err
}

type notingBucket struct {
	tx   *notingTx
	raw  *bbolt.Bucket
	name string
}

func (b *notingBucket) Get(key []byte) []byte { return b.raw.Get(key) }
func (b *notingBucket) Cursor() *bbolt.Cursor { return b.raw.Cursor() }

func (b *notingBucket) Put(key, value []byte) error {
	return b.note(key, value, b.raw.Put(key, value))
}

func (b *notingBucket) Delete(key []byte) error {
	if b.raw.Get(key) == nil {
		return nil
	}
	return b.note(key, nil, b.raw.Delete(key))
}

func (b *notingBucket) NextSequence() (uint64, error) {
	n, err := b.raw.NextSequence()
	return n, b.note(nil, nil, err)
}

// note passes on the error of a write, and notes the write if there is none.
func (b *notingBucket) note(key, value []byte, err error) error {
	if err == nil {
		b.tx.changes = append(b.tx.changes, change{b.name, key, value})
	}
	return err
}
