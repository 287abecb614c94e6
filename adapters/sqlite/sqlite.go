// Package sqlite reads the rows of one table of an SQLite database, with its write-ahead log.
// It takes no lock and writes nothing, so it cannot disturb the CLI that owns the database.
//
// It exists because nothing else lists OpenCode's conversations within a second. `opencode db`
// took 1.1 s of processor time to return one row; its API needs a running process; the one
// small Go reader, alicebob/sqlittle, refuses a database with a write-ahead log; and the others are all of SQLite.
package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// A Value is a text or a whole number. Anything else reads as the zero Value.
type Value struct {
	Text   string
	Number int64
}

// errDamaged may also mean that the database was being rewritten.
var errDamaged = errors.New("the database is damaged, or was being written: try again")

// Scan calls visit with the named columns of each row. The slice is used again.
func Scan(path, table string, columns []string, visit func([]Value)) error {
	db, err := open(path)
	if err != nil {
		return err
	}
	defer db.close()
	var root uint32
	var declared []string
	err = db.walk(1, func(row []Value) { // the schema: type, name, table, root page, SQL
		if len(row) == 5 && row[0].Text == "table" && row[1].Text == table {
			root, declared = uint32(row[3].Number), columnNames(row[4].Text)
		}
	})
	if err != nil {
		return err
	}
	places, chosen := make([]int, len(columns)), make([]Value, len(columns))
	for i, name := range columns {
		if places[i] = slices.Index(declared, name); places[i] < 0 {
			return fmt.Errorf("it has no table %s with a column %s", table, name)
		}
	}
	return db.walk(root, func(row []Value) {
		for i, place := range places {
			if chosen[i] = (Value{}); place < len(row) { // a row lacks the columns that were added after it
				chosen[i] = row[place]
			}
		}
		visit(chosen)
	})
}

// columnNames returns the first word of each item of a CREATE TABLE. Constraints follow the columns, and so shift none.
func columnNames(sql string) (names []string) {
	depth, start, quote := 0, 0, rune(0)
	for i, r := range sql {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r == '(':
			if depth++; depth == 1 {
				start = i + 1
			}
		case depth == 1 && (r == ',' || r == ')'):
			if words := strings.Fields(sql[start:i]); len(words) > 0 {
				names = append(names, strings.Trim(words[0], "`\"[]"))
			}
			start = i + 1
		case r == ')':
			depth--
		}
	}
	return names
}

type database struct {
	file, log    *os.File
	size, usable int              // of a page
	logged       map[uint32]int64 // where the log has a page's last committed state
	seen         map[uint32]bool  // no page belongs to two places, so this ends a loop in a damaged file
}

func open(path string) (*database, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	db := &database{file: file, logged: map[uint32]int64{}, seen: map[uint32]bool{}}
	var header [100]byte
	if _, err = file.ReadAt(header[:], 0); err != nil || !bytes.HasPrefix(header[:], []byte("SQLite format 3\x00")) {
		db.close()
		return nil, errors.New(path + " is no SQLite database")
	}
	if db.size = int(binary.BigEndian.Uint16(header[16:])); db.size == 1 {
		db.size = 1 << 16
	}
	const smallest = 480
	if db.usable = db.size - int(header[20]); db.usable < smallest {
		db.close()
		return nil, errDamaged
	}
	if db.log, err = os.Open(path + "-wal"); err == nil {
		db.indexLog()
	}
	return db, nil
}

func (db *database) close() { _, _ = db.file.Close(), db.log.Close() }

// indexLog goes through the frames that bear the log's salt. Any others are left from before it was begun again.
func (db *database) indexLog() {
	var header [32]byte
	var frame [24]byte
	if _, err := db.log.ReadAt(header[:], 0); err != nil {
		return
	}
	open := map[uint32]int64{}
	for at := int64(len(header)); ; at += int64(len(frame) + db.size) {
		if _, err := db.log.ReadAt(frame[:], at); err != nil || !bytes.Equal(frame[8:16], header[16:24]) {
			return
		}
		open[binary.BigEndian.Uint32(frame[:])] = at + int64(len(frame))
		if commits := binary.BigEndian.Uint32(frame[4:]) != 0; commits {
			maps.Copy(db.logged, open)
			clear(open)
		}
	}
}

func (db *database) page(number uint32) ([]byte, error) {
	if number == 0 || db.seen[number] {
		return nil, errDamaged
	}
	db.seen[number] = true
	from, at := db.file, int64(number-1)*int64(db.size)
	if offset, logged := db.logged[number]; logged {
		from, at = db.log, offset
	}
	page := make([]byte, db.usable)
	_, err := from.ReadAt(page, at)
	if errors.Is(err, io.EOF) {
		err = errDamaged
	}
	return page, err
}

// A cursor reads from a page or a record. Past the end it gives zeros, and remembers that.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size int) (n int) {
	for _, b := range c.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

func (c *cursor) varint() (n int) {
	for range 8 {
		b := c.number(1)
		if n = n<<7 | b&0x7f; b < 0x80 {
			return n
		}
	}
	return n<<8 | c.number(1)
}

// walk visits the rows of the table whose tree begins at that page.
func (db *database) walk(number uint32, visit func([]Value)) error {
	const interior, leaf = 5, 13
	page, err := db.page(number)
	if err != nil {
		return err
	}
	head := cursor{rest: page}
	if number == 1 {
		head.take(100) // the file's header
	}
	kind, _, cells, _ := head.number(1), head.take(2), head.number(2), head.take(3)
	if kind != interior && kind != leaf {
		return errDamaged
	}
	last := 0
	if kind == interior {
		last = head.number(4)
	}
	for range cells {
		cell := cursor{rest: page}
		if cell.take(head.number(2)); head.short || cell.short {
			return errDamaged
		}
		if kind == interior {
			err = db.walk(uint32(cell.number(4)), visit)
		} else {
			err = db.row(cell, visit)
		}
		if err != nil {
			return err
		}
	}
	if kind == interior {
		return db.walk(uint32(last), visit)
	}
	return nil
}

// row gathers a record, of which all that does not fit its page lies in a chain of others.
func (db *database) row(cell cursor, visit func([]Value)) error {
	size, _ := cell.varint(), cell.varint()
	local := size
	if most, least := db.usable-35, (db.usable-12)*32/255-23; size > most {
		if local = least + (size-least)%(db.usable-4); local > most {
			local = least
		}
	}
	record := slices.Clip(cell.take(local))
	for next := cell.number(min(4, max(0, 4*(size-local)))); len(record) < size && !cell.short; {
		page, err := db.page(uint32(next))
		if err != nil {
			return err
		}
		next, record = int(binary.BigEndian.Uint32(page)), append(record, page[4:]...)
	}
	values, whole := decode(record)
	if cell.short || !whole {
		return errDamaged
	}
	visit(values)
	return nil
}

func decode(record []byte) (values []Value, whole bool) {
	body := cursor{rest: record}
	size := body.varint()
	types := cursor{rest: body.take(size - (len(record) - len(body.rest)))}
	for len(types.rest) > 0 {
		var value Value
		switch kind := types.varint(); {
		case kind >= 1 && kind <= 6:
			width := []int{1, 2, 3, 4, 6, 8}[kind-1]
			value.Number = int64(body.number(width)) << (64 - 8*width) >> (64 - 8*width)
		case kind == 7:
			body.take(8) // a fraction
		case kind == 9:
			value.Number = 1
		case kind >= 12 && kind%2 == 1:
			value.Text = string(body.take((kind - 13) / 2))
		case kind >= 12:
			body.take((kind - 12) / 2)
		}
		values = append(values, value)
	}
	return values, !body.short && !types.short
}
