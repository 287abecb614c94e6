package audit

import (
	"errors"
	"testing"
	"time"

	"botmux/store"
	"botmux/store/storetest"
)

func TestEntriesComeNewestFirstAndLastNinetyDays(t *testing.T) {
	db := storetest.Open(t)
	expect := func(err error, limit int, want string) {
		t.Helper()
		latest, readErr := store.Read(db, func(tx *store.Tx) ([]Entry, error) { return Latest(tx, limit) })
		var got string
		for _, e := range latest {
			got += e.Action
		}
		if err := errors.Join(err, readErr); err != nil || got != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	expect(db.Update(func(tx *store.Tx) (err error) {
		for _, action := range "abc" {
			err = errors.Join(err, Record(tx, Entry{Deed: Deed{Action: string(action)}}))
		}
		return err
	}), 2, "cb")
	expect(Prune(db, time.Now().AddDate(0, 0, 89)), 0, "cba")
	expect(Prune(db, time.Now().AddDate(0, 0, 91)), 0, "")
}
