package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.etcd.io/bbolt"
)

// contents is every key, value and sequence number of a closed database.
func contents(t *testing.T, path string) string {
	t.Helper()
	bolt, err := openIntact(path, true)
	must(t, err)
	defer bolt.Close()
	var all strings.Builder
	must(t, bolt.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, b *bbolt.Bucket) error {
			fmt.Fprintln(&all, string(name), b.Sequence())
			return b.ForEach(func(key, value []byte) error { fmt.Fprintf(&all, "%q %s\n", key, value); return nil })
		})
	}))
	return all.String()
}

func rewrite(t *testing.T, path string, edit func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, errors.Join(err, os.WriteFile(path, edit(content), 0o600)))
}

func restoresWhole(t *testing.T, path string) {
	t.Helper()
	want := contents(t, path)
	must(t, os.Truncate(path, 0))
	_, err := Restore(path, false)
	must(t, err)
	if got := contents(t, path); got != want {
		t.Errorf("%d bytes of records came back as %d other ones", len(want), len(got))
	}
}

func TestALostDatabaseIsRefusedAndComesBackAsItWasLast(t *testing.T) {
	for name, lose := range map[string]func(path string) error{
		"0 bytes":     func(path string) error { return os.Truncate(path, 0) },
		"cut short":   func(path string) error { return os.Truncate(path, int64(3*os.Getpagesize())) },
		"overwritten": func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("text "), 9000), 0o600) },
		"missing":     os.Remove,
		"emptied":     create,
	} {
		t.Run(name, func(t *testing.T) {
			path := written(t)
			db, err := Open(path)
			must(t, err)
			must(t, db.Update(func(tx *Tx) error {
				return errors.Join(notes.Delete(tx, notes.Keys(tx, "")[0]), notes.Put(tx, Key("\xff", "键"), "new\n"))
			}))
			_ = db.Update(func(tx *Tx) error { return errors.Join(notes.Put(tx, "undone", "x"), ErrStop) })
			must(t, db.Close())
			want := contents(t, path)
			if _, err := Restore(path, false); err == nil {
				t.Fatal("a sound database was replaced")
			}

			must(t, lose(path))
			damaged, _ := os.ReadFile(path)
			if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "`botmux restore`") {
				t.Fatalf("opening it: %v", err)
			}
			kept, err := Restore(path, false)
			must(t, err)
			if content, _ := os.ReadFile(kept); !bytes.Equal(content, damaged) || (kept == "") != (name == "missing") {
				t.Errorf("the damaged file is not kept as %q", kept)
			}
			if contents(t, path) != want {
				t.Error("the records differ")
			}
			db, err = Open(path)
			must(t, err)
			must(t, errors.Join(notes.Save(db, "later", "x"), db.Close()))
			restoresWhole(t, path)
		})
	}
}

func TestAnEmptyFileIsRefusedEvenWithNoCopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "botmux.db")
	must(t, os.WriteFile(path, nil, 0o600))
	refusedUntouched(t, path, ErrDamaged)
}

func TestTheCopyIsRenewedUnderWritersAndTheJournalStaysShort(t *testing.T) {
	path := written(t)
	db, err := Open(path)
	must(t, err)
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for i := range 30 {
				if err := errors.Join(notes.Save(db, "large", strings.Repeat("x", 100<<10)), notes.Save(db, fmt.Sprint(writer, i), "x")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	must(t, db.Close())
	if db.journal.end > 3*longJournal {
		t.Errorf("the journal has %d bytes", db.journal.end)
	}
	restoresWhole(t, path)
}

func TestAnOlderStateIsRestoredOnlyOnRequest(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":        func([]byte) []byte { return nil },
		"zeroed":         func(b []byte) []byte { return make([]byte, len(b)) },
		"cut at a line":  func(b []byte) []byte { return b[:bytes.IndexByte(b, '\n')+1] },
		"a changed byte": func(b []byte) []byte { b[200] ^= 1; return b },
	} {
		t.Run(name, func(t *testing.T) {
			path := written(t)
			rewrite(t, path+journalSuffix, damage)
			must(t, os.Truncate(path, 0))
			if _, err := Restore(path, false); !errors.Is(err, ErrIncomplete) {
				t.Fatal(err)
			}
			refusedUntouched(t, path, ErrDamaged)
			_, err := Restore(path, true)
			must(t, err)
			_, err = Check(path)
			must(t, err)
		})
	}
}

func TestACopyThatIsDamagedOrOutOfStepIsMadeAnewAtStart(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"an empty copy": func(path string) error { return os.Truncate(path+copySuffix, 0) },
		"no journal":    func(path string) error { return os.Remove(path + journalSuffix) },
		"a crash in the middle of an entry": func(path string) error {
			rewrite(t, path+journalSuffix, func(b []byte) []byte { copy(b[bytes.IndexByte(b, 0):], strings.Repeat("torn", 99)); return b })
			return nil
		},
		"a botmux that kept no journal": func(path string) error {
			bolt, err := openIntact(path, false)
			must(t, err)
			return errors.Join(bolt.Update(change{"notes", []byte("old"), []byte(`"x"`)}.apply), bolt.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := written(t)
			must(t, spoil(path))
			db, err := Open(path)
			must(t, err)
			must(t, errors.Join(notes.Save(db, "later", "x"), db.Close()))
			restoresWhole(t, path)
		})
	}
}
