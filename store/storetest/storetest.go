// Package storetest gives tests a database.
package storetest

import (
	"path/filepath"
	"testing"

	"botmux/store"
)

// Open returns an empty database that is closed when the test ends.
func Open(tb testing.TB) *store.DB {
	tb.Helper()
	db, err := store.Open(filepath.Join(tb.TempDir(), "botmux.db"))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = db.Close() })
	return db
}
