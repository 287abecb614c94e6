package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const notes = Bucket[string]("notes")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written returns a closed database of the first format with many notes in it.
func written(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "botmux.db")
	db, err := open(path, nil)
	must(t, err)
	must(t, db.Update(func(tx *Tx) error {
		for range 500 {
			key, err := notes.Sequence(tx)
			must(t, errors.Join(err, notes.Put(tx, key, strings.Repeat("note ", 50))))
		}
		return nil
	}))
	must(t, db.Close())
	return path
}

func refusedUntouched(t *testing.T, path string, want error) {
	t.Helper()
	before, err := os.ReadFile(path)
	must(t, err)
	if _, err := open(path, nil); !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
		t.Fatalf("got %v, want %v", err, want)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Fatal("the file was changed")
	}
}

func TestADamagedDatabaseIsReportedAndKept(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"not a database": func([]byte) []byte { return bytes.Repeat([]byte("text "), 10_000) },
		"cut short":      func(b []byte) []byte { return b[:5*os.Getpagesize()] },
		"a bad page": func(b []byte) []byte {
			page := bytes.LastIndex(b, []byte("note note")) / os.Getpagesize() * os.Getpagesize()
			clear(b[page : page+os.Getpagesize()])
			return b
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := written(t)
			content, err := os.ReadFile(path)
			must(t, errors.Join(err, os.WriteFile(path, damage(content), 0o600)))
			refusedUntouched(t, path, ErrDamaged)
		})
	}
}

func TestMigrationsRunOnceAndANewerFormatIsRefusedUntouched(t *testing.T) {
	path, runs := written(t), 0
	step := func(tx *Tx) error { runs++; return notes.Put(tx, "migrated", "yes") }
	if _, err := open(path, []migration{step, func(*Tx) error { return errors.New("no") }}); err == nil {
		t.Fatal("a failed migration went unnoticed")
	}
	for range 2 {
		db, err := open(path, []migration{step})
		must(t, err)
		if value, _, _ := notes.Load(db, "migrated"); value != "yes" || runs != 2 {
			t.Fatalf("after %d runs, of which the first was undone: %q", runs, value)
		}
		must(t, db.Close())
	}
	refusedUntouched(t, path, ErrNewer)
}

func TestOneProcessAtATimeHasTheDatabaseAndOnlyItsUserCanReadIt(t *testing.T) {
	path := written(t)
	db, err := Open(path)
	must(t, err)
	defer db.Close()
	if _, err := Open(path); !errors.Is(err, ErrInUse) {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Fatal(info.Mode())
	}
}

func TestAFailedTransactionLeavesNothingAndAPrefixIsOneKeyPart(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "botmux.db"))
	must(t, err)
	defer db.Close()
	for _, key := range []string{Key("a", "2"), Key("ab", "1"), Key("a", "1")} {
		must(t, notes.Save(db, key, "x"))
	}
	_ = db.Update(func(tx *Tx) error {
		tx.OnCommit(func() { t.Error("a failed transaction was announced") })
		return errors.Join(notes.Put(tx, Key("a", "3"), "x"), errors.New("no"))
	})
	must(t, db.View(func(tx *Tx) error {
		if keys := notes.Keys(tx, Key("a", "")); !slices.Equal(keys, []string{Key("a", "1"), Key("a", "2")}) {
			t.Errorf("%q", keys)
		}
		return nil
	}))
}

func TestAnUrgentWriteDoesNotWaitForTheQueue(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "botmux.db"))
	must(t, err)
	defer db.Close()
	db.queue.Lock() // as the first of many waiting writers does
	queued := make(chan error)
	go func() { queued <- notes.Save(db, "last", "ordinary") }()
	must(t, db.UpdateFirst(func(tx *Tx) error { return notes.Put(tx, "last", "urgent") }))
	db.queue.Unlock()
	must(t, <-queued)
	if last, _, _ := notes.Load(db, "last"); last != "ordinary" {
		t.Errorf("the %s write came last", last)
	}
}
