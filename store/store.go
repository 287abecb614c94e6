// Package store keeps botmux's durable state in one bbolt file. Each feature
// declares its own [Bucket]; work that must not come apart shares one [Tx].
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Reasons for which Open refuses a file. It leaves the file as it was.
var (
	ErrInUse   = errors.New("another botmux process has the database open")
	ErrDamaged = errors.New("the database is damaged")
	ErrMissing = errors.New("the database is missing")
	ErrNewer   = errors.New("the database was written by a newer botmux")
)

// lockWait covers a predecessor that has been killed but not yet reaped.
const lockWait = time.Second

// DB is the open database. It is safe for concurrent use.
type DB struct {
	// queue lets one ordinary writer at a time wait for its turn at the files: the database, its copy and its journal.
	queue  sync.Mutex
	riders riders

	path     string
	raw      *bbolt.DB
	renewing sync.Mutex // held while a new copy is made

	writing  sync.Mutex
	journal  journal
	failedAt int64 // the journal's length when a new copy last failed
}

// Open opens the database and brings it to the current format. It creates one only if no copy shows that there was one.
func Open(path string) (*DB, error) {
	return open(path, migrations)
}

func open(path string, steps []migration) (*DB, error) {
	if IsNew(path) {
		if err := create(path); err != nil {
			return nil, explain(path, err)
		}
	}
	bolt, err := openOurs(path, false)
	if err != nil {
		return nil, explain(path, err)
	}
	db := &DB{path: path, raw: bolt}
	if err := db.migrate(steps); err != nil {
		return nil, errors.Join(explain(path, err), db.Close())
	}
	return db, nil
}

// create works under another name, so that no crash of ours leaves an empty file.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replace(path, func(draft string) error {
		bolt, err := bbolt.Open(draft, 0o600, &bbolt.Options{Timeout: lockWait})
		if err != nil {
			return err
		}
		return bolt.Close()
	})
}

// Check reports why Open would refuse the file, or else what [DB.SetAside] says. It changes nothing.
func Check(path string) (warnings []string, err error) {
	if IsNew(path) {
		return nil, nil
	}
	bolt, err := openOurs(path, true)
	if err != nil {
		return nil, explain(path, err)
	}
	db := &DB{path: path, raw: bolt}
	defer func() { _ = db.Close() }()
	if _, err = db.format(migrations); err != nil {
		return nil, explain(path, err)
	}
	return db.SetAside(), nil
}

// IsNew reports whether Open would create the database.
func IsNew(path string) bool { return !exists(path) && !HasCopy(path) }

// openOurs is openIntact for a database that holds at least its format if it was ever copied.
func openOurs(path string, readOnly bool) (*bbolt.DB, error) {
	bolt, err := openIntact(path, readOnly)
	if err != nil {
		return nil, err
	}
	err = bolt.View(func(tx *bbolt.Tx) error {
		if tx.Bucket([]byte(meta)) == nil && HasCopy(path) {
			return fmt.Errorf("%w: it has been emptied", ErrDamaged)
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, bolt.Close())
	}
	return bolt, nil
}

// openIntact visits every page, so that damage shows at start and not in the
// middle of a turn. bbolt reports damage by panicking or faulting.
func openIntact(path string, readOnly bool) (bolt *bbolt.DB, err error) {
	// bbolt would take either for a new database.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	} else if err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("%w: the file is empty", ErrDamaged)
	}
	var file *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
		if err != nil && bolt != nil {
			_ = bolt.Close()
			bolt = nil
		} else if err != nil && file != nil { // bbolt may have panicked with the lock in hand
			_, _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close()
		}
	}()
	bolt, err = bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout: lockWait, FreelistType: bbolt.FreelistMapType, ReadOnly: readOnly, PreLoadFreelist: true,
		OpenFile: func(name string, flag int, mode os.FileMode) (*os.File, error) {
			opened, err := os.OpenFile(name, flag&^os.O_CREATE, mode)
			file = cmp.Or(file, opened)
			return opened, err
		},
	})
	var system *os.PathError
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrInUse
	case errors.As(err, &system):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return bolt, bolt.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(_ []byte, b *bbolt.Bucket) error {
			return b.ForEach(func(_, _ []byte) error { return nil })
		})
	})
}

func explain(path string, err error) error {
	lost := errors.Is(err, ErrDamaged) || errors.Is(err, ErrMissing)
	switch {
	case lost && HasCopy(path):
		return fmt.Errorf("%s: %w; run `botmux restore`, which puts it back from its copy and keeps what is there now", path, err)
	case lost:
		return fmt.Errorf("%s: %w; it was left untouched: restore a backup, or move it aside to start with no sessions", path, err)
	case errors.Is(err, ErrNewer):
		return fmt.Errorf("%s: %w; it was left untouched: upgrade botmux", path, err)
	case errors.Is(err, ErrInUse):
		return fmt.Errorf("%s: %w; stop it with `botmux stop`, or set another BOTMUX_HOME", path, err)
	}
	return fmt.Errorf("open %s: %w", path, err)
}

// Close waits for open transactions and releases the file.
func (db *DB) Close() error {
	db.renewing.Lock()
	defer db.renewing.Unlock()
	db.writing.Lock()
	defer db.writing.Unlock()
	_ = db.journal.file.Close() // there may be none; all of it is on disk
	return db.raw.Close()
}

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
	tx, err := db.carry(fn)
	if err != nil {
		return err
	}
	for _, announce := range tx.committed {
		announce()
	}
	return nil
}

// commit writes to the journal first. The two files then go to disk side by side.
func (db *DB) commit(tx *Tx, fn func(*Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	var syncing sync.WaitGroup
	var size int64
	start := db.journal.end
	err := db.raw.Update(func(raw *bbolt.Tx) error {
		tx.bolt, size = raw, raw.Size()
		if err := fn(tx); err != nil || db.journal.file == nil { // a new database has no journal yet
			return err
		}
		err := db.journal.add(entry{Tx: raw.ID(), Changes: tx.changes})
		syncing.Go(func() { _ = db.journal.file.Sync() }) // too late to refuse; the database itself has the change
		return err
	})
	syncing.Wait()
	if err != nil {
		db.journal.undo(start)
		return err
	}
	db.renewIfLong(size)
	return nil
}

// View runs fn on a snapshot. It must not be called inside another transaction.
func (db *DB) View(fn func(*Tx) error) error {
	return db.raw.View(func(raw *bbolt.Tx) error { return fn(&Tx{db: db, bolt: raw}) })
}

// Read is View for a function that returns a value.
func Read[T any](db *DB, fn func(*Tx) (T, error)) (value T, err error) {
	err = db.View(func(tx *Tx) error {
		value, err = fn(tx)
		return err
	})
	return value, err
}
