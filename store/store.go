// Package store keeps botmux's durable state in one bbolt file. Each feature
// declares its own [Bucket]; work that must not come apart shares one [Tx].
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Reasons for which Open refuses a file. It leaves the file as it was.
var (
	ErrInUse   = errors.New("another botmux process has the database open")
	ErrDamaged = errors.New("the database is damaged")
	ErrNewer   = errors.New("the database was written by a newer botmux")
)

// lockWait covers a predecessor that has been killed but not yet reaped.
const lockWait = time.Second

// DB is the open database. It is safe for concurrent use.
type DB struct {
	bolt *bbolt.DB
	// queue lets one ordinary writer at a time wait for bbolt's own lock.
	queue sync.Mutex
}

// Tx is one transaction. It is valid only inside the function that received it.
type Tx struct {
	db   *DB
	bolt *bbolt.Tx
}

// Open opens or creates the database and brings it to the current format.
func Open(path string) (*DB, error) {
	return open(path, migrations)
}

func open(path string, steps []migration) (*DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	db, err := openIntact(path)
	if err != nil {
		return nil, explain(path, err)
	}
	if err := db.migrate(steps); err != nil {
		return nil, errors.Join(explain(path, err), db.Close())
	}
	return db, nil
}

// openIntact visits every page, so that damage shows at start and not in the
// middle of a turn. bbolt reports damage by panicking or faulting.
func openIntact(path string) (db *DB, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
		if err != nil && db != nil {
			_ = db.Close()
			db = nil
		}
	}()
	bolt, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockWait, FreelistType: bbolt.FreelistMapType})
	var system *os.PathError
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrInUse
	case errors.As(err, &system):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	db = &DB{bolt: bolt}
	return db, bolt.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(_ []byte, b *bbolt.Bucket) error {
			return b.ForEach(func(_, _ []byte) error { return nil })
		})
	})
}

func explain(path string, err error) error {
	switch {
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%s: %w; it was left untouched: restore a backup, or move it aside to start with no sessions", path, err)
	case errors.Is(err, ErrNewer):
		return fmt.Errorf("%s: %w; it was left untouched: upgrade botmux", path, err)
	case errors.Is(err, ErrInUse):
		return fmt.Errorf("%s: %w; stop it with `botmux stop`, or set another BOTMUX_HOME", path, err)
	}
	return fmt.Errorf("open %s: %w", path, err)
}

// Close waits for open transactions and releases the file.
func (db *DB) Close() error { return db.bolt.Close() }

// Update runs fn in a write transaction, which is on disk when Update returns
// nil. Writers take turns, so fn must not wait for anything or start another transaction.
func (db *DB) Update(fn func(*Tx) error) error {
	db.queue.Lock()
	leave := sync.OnceFunc(db.queue.Unlock)
	defer leave()
	return db.UpdateFirst(func(tx *Tx) error {
		leave()
		return fn(tx)
	})
}

// UpdateFirst is Update for a write that an acknowledgement waits for. It overtakes the writers that queue.
func (db *DB) UpdateFirst(fn func(*Tx) error) error {
	return db.bolt.Update(func(tx *bbolt.Tx) error { return fn(&Tx{db, tx}) })
}

// View runs fn on a snapshot. It must not be called inside another transaction.
func (db *DB) View(fn func(*Tx) error) error {
	return db.bolt.View(func(tx *bbolt.Tx) error { return fn(&Tx{db, tx}) })
}

// OnCommit runs fn once the transaction is on disk, and never if it fails.
func (tx *Tx) OnCommit(fn func()) { tx.bolt.OnCommit(fn) }
