package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
)

// Beside the database lie a copy of it, and a journal of every transaction since. Together they
// are the database as it is now. The copy alone would send again what has been sent since.
const (
	copySuffix    = ".copy"
	journalSuffix = ".journal"
)

// longJournal is the size at which a new copy is due. A larger database waits for a journal of its own size.
const longJournal = 4 << 20

// ErrIncomplete means that the copy is sound, but that the journal does not bring it up to date.
var ErrIncomplete = errors.New("the latest changes to the database are lost")

// HasCopy reports whether there is a copy to Restore.
func HasCopy(path string) bool { return exists(path + copySuffix) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// keepCopy goes on with the copy and its journal if they are in step with the database, and otherwise makes them anew.
func (db *DB) keepCopy() error {
	var current int
	_ = db.raw.View(func(tx *bbolt.Tx) error { current = tx.ID(); return nil })
	last, err := lastTransaction(db.path + copySuffix)
	if err != nil {
		return db.renewCopy()
	}
	end, err := readJournal(db.path+journalSuffix, last, func(e entry) error { last = e.Tx; return nil })
	if err != nil || last != current {
		return db.renewCopy()
	}
	return db.openJournal(end)
}

func (db *DB) openJournal(end int64) error {
	file, err := os.OpenFile(db.path+journalSuffix, os.O_RDWR, 0)
	if err != nil {
		return errors.Join(err, os.Remove(db.path+journalSuffix)) // it would fall behind, and still look whole
	}
	_ = db.journal.file.Close() // there may be none yet
	size, err := file.Seek(0, io.SeekEnd)
	db.journal = journal{file: file, end: end, size: size}
	return err
}

// renewIfLong starts a new copy in the background, if one is due. It needs db.writing.
func (db *DB) renewIfLong(size int64) {
	if db.journal.end < db.failedAt+max(longJournal, size) || !db.renewing.TryLock() {
		return
	}
	db.failedAt = db.journal.end // until it succeeds; after a failure the old copy and the journal still hold all
	go func() {
		defer db.renewing.Unlock()
		_ = db.renewCopy()
	}()
}

// renewCopy holds up writers only while it shortens the journal. After each step, the two files still fit.
func (db *DB) renewCopy() error {
	db.writing.Lock()
	snapshot, err := db.raw.Begin(false)
	from := db.journal.end
	db.writing.Unlock()
	if err != nil {
		return err
	}
	first := entry{Tx: snapshot.ID()}.line()
	err = replace(db.path+copySuffix, func(draft string) error {
		err := writeFile(draft, snapshot)
		if err == nil {
			_, err = lastTransaction(draft) // damage must not spread to the copy
		}
		return err
	})
	if err = errors.Join(err, snapshot.Rollback()); err != nil {
		return err
	}

	db.writing.Lock()
	defer db.writing.Unlock()
	entries := bytes.NewBuffer(first)
	if _, err := entries.ReadFrom(io.NewSectionReader(db.journal.file, from, db.journal.end-from)); err != nil {
		return err
	}
	end := int64(entries.Len())
	entries.Write(make([]byte, reserve))
	if err := replace(db.path+journalSuffix, func(draft string) error { return writeFile(draft, entries) }); err != nil {
		return err
	}
	db.failedAt = 0
	return db.openJournal(end)
}

// Restore puts the copy, brought up to date, in the place of a database that Open refuses.
// It returns where that file is kept, if there was one. Only with partial does it accept [ErrIncomplete].
func Restore(path string, partial bool) (kept string, err error) {
	switch _, err := Check(path); {
	case !HasCopy(path):
		return "", fmt.Errorf("%s has no copy to restore", path)
	case err == nil:
		return "", fmt.Errorf("%s is sound, and was left as it is", path)
	case !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrMissing):
		return "", err
	}
	err = replace(path, func(draft string) error {
		err := rebuild(path, draft)
		if partial && errors.Is(err, ErrIncomplete) {
			err = nil
		}
		if err != nil || !exists(path) {
			return err
		}
		kept = path + ".damaged-" + time.Now().Format("20060102-150405.000")
		return os.Rename(path, kept)
	})
	return kept, err
}

// rebuild writes the copy to draft, and plays the journal on it as far as that goes.
func rebuild(path, draft string) error {
	last, err := lastTransaction(path + copySuffix)
	if err != nil {
		return fmt.Errorf("%s cannot be used either: %w", path+copySuffix, err)
	}
	copied, err := os.Open(path + copySuffix)
	if err != nil {
		return err
	}
	if err := errors.Join(writeFile(draft, copied), copied.Close()); err != nil {
		return err
	}
	bolt, err := openIntact(draft, false)
	if err != nil {
		return err
	}
	var incomplete error
	err = bolt.Update(func(tx *bbolt.Tx) error {
		_, err := readJournal(path+journalSuffix, last, func(e entry) (err error) {
			for _, c := range e.Changes {
				err = cmp.Or(err, c.apply(tx))
			}
			return err
		})
		if errors.Is(err, errBrokenJournal) {
			incomplete, err = fmt.Errorf("%w: %w", ErrIncomplete, err), nil
		}
		return err
	})
	return cmp.Or(err, bolt.Close(), incomplete)
}

// lastTransaction checks a closed database, and returns bbolt's count of its transactions.
func lastTransaction(path string) (last int, err error) {
	bolt, err := openIntact(path, true)
	if err != nil {
		return 0, err
	}
	err = bolt.View(func(tx *bbolt.Tx) error { last = tx.ID(); return nil })
	return last, errors.Join(err, bolt.Close())
}

// replace has write make a file, which takes the place of path in one step.
func replace(path string, write func(draft string) error) error {
	draft := path + ".new"
	_ = os.Remove(draft) // a crash may have left one
	defer func() { _ = os.Remove(draft) }()
	if err := write(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every file system can
	}
	return nil
}

func writeFile(path string, content io.WriterTo) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	return errors.Join(err, file.Sync(), file.Close())
}
