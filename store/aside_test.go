package store

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestARecordThatCannotBeReadHidesNoOtherAndIsKeptWhole(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const numbers = Bucket[int]("numbers")
	if err := errors.Join(numbers.Save(db, "a", 1), Bucket[string](numbers).Save(db, "b", "two"), numbers.Save(db, "c", 3)); err != nil {
		t.Fatal(err)
	}
	var seen []int
	err = db.View(func(tx *Tx) error {
		return numbers.Each(tx, "", func(_ string, n int) error { seen = append(seen, n); return nil })
	})
	if err != nil || !slices.Equal(seen, []int{1, 3}) {
		t.Fatal(seen, err)
	}
	for db.SetAside() == nil {
		time.Sleep(time.Millisecond)
	}
	_ = db.View(func(tx *Tx) error {
		kept, _, _ := aside.Get(tx, aside.Keys(tx, "")[0])
		if string(kept.Bytes) != `"two"` || numbers.Has(tx, "b") {
			t.Errorf("kept %q", kept.Bytes)
		}
		return nil
	})
	if !strings.Contains(db.SetAside()[0], "numbers/b") {
		t.Error(db.SetAside())
	}
}
