package sqlite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// testdata/make.py wrote the database: several levels of pages, a row that overflows, a column
// that was added later, and a log that ends in a transaction which is still open.
func TestTheCommittedRowsAreRead(t *testing.T) {
	i := int64(0)
	err := Scan("testdata/rows.db", "session", []string{"title", "id", "at", "parent"}, func(row []Value) {
		want := []Value{{Text: fmt.Sprint("题", i)}, {Text: fmt.Sprint("s", i)}, {Number: (i - 2) * (i - 2) * (i - 2) * (i - 2) * (i - 2)}, {}}
		switch i {
		case 7:
			want[0].Text = strings.Repeat("题", 1000) + "7"
		case 150:
			want[3].Text = "s0"
		}
		if i++; fmt.Sprint(row) != fmt.Sprint(want) {
			t.Errorf("read %v, want %v", row, want)
		}
	})
	if err != nil || i != 199 {
		t.Errorf("read %d rows: %v", i, err)
	}
	if err := Scan("testdata/rows.db", "session", []string{"colour"}, nil); err == nil {
		t.Error("a column that is not there was read")
	}
}

func FuzzDamageEndsInRowsOrAnError(f *testing.F) {
	whole, err := os.ReadFile("testdata/rows.db")
	if err != nil {
		f.Fatal(err)
	}
	for at := 16; at < len(whole); at += 509 {
		f.Add(at, []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff})
	}
	f.Fuzz(func(t *testing.T, at int, damage []byte) {
		path, damaged := filepath.Join(t.TempDir(), "db"), append([]byte(nil), whole...)
		copy(damaged[min(max(at, 0), len(whole)):], damage)
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		rows := 0
		if err := Scan(path, "session", []string{"id"}, func([]Value) { rows++ }); errors.Is(err, os.ErrNotExist) || rows > len(whole) {
			t.Errorf("%d rows: %v", rows, err)
		}
	})
}
