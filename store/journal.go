package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
)

// reserve is the room that the journal holds ready, as zeros, so that a disk which has just filled up stops nothing yet.
const reserve = 512 << 10

var errBrokenJournal = errors.New("the journal is not whole")

// An entry is one transaction. A journal's first has no changes, and only says where it starts.
type entry struct {
	Tx      int      `json:"tx"` // bbolt's count
	Changes []change `json:"changes,omitempty"`
}

// line is the entry with a checksum before it. JSON has no line break and no zero byte.
func (e entry) line() []byte {
	body, _ := json.Marshal(e) // it has nothing that JSON cannot say
	return slices.Concat(fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE(body)), body, []byte("\n"))
}

func parseEntry(line []byte) (e entry, ok bool) {
	const sumSize = 8
	if len(line) <= sumSize {
		return e, false
	}
	body := line[sumSize : len(line)-1]
	return e, string(line[:sumSize]) == fmt.Sprintf("%08x", crc32.ChecksumIEEE(body)) && json.Unmarshal(body, &e) == nil
}

// A journal is a file of entries, and then zeros. A file that does not end in them has been cut short.
type journal struct {
	file      *os.File
	end, size int64 // of the entries, and of the file
}

// add writes e. It is on disk after file.Sync.
func (j *journal) add(e entry) error {
	line := e.line()
	end := j.end + int64(len(line))
	if j.size < end+reserve/2 {
		if _, err := j.file.WriteAt(make([]byte, end+reserve-j.size), j.size); err == nil {
			j.size = end + reserve
		} else if j.size <= end {
			return err
		}
	}
	_, err := j.file.WriteAt(line, j.end)
	j.end = end
	return err
}

// undo takes back all that was added from start on.
func (j *journal) undo(start int64) {
	// If this fails too, the next entry takes the place, or the next start makes a new copy.
	_, _ = j.file.WriteAt(make([]byte, j.end-start), start)
	j.end = start
}

// readJournal visits the transactions after the one with the number after, and returns where the last one ends.
func readJournal(path string, after int, visit func(entry) error) (end int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", errBrokenJournal, err)
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReader(file)
	for next := after + 1; ; {
		line, err := lines.ReadBytes('\n')
		// What stands before the zeros is an entry that a crash cut off, and so was never committed.
		if err == io.EOF && end > 0 && bytes.HasSuffix(line, []byte{0}) {
			return end, nil
		}
		e, ok := parseEntry(line)
		if err != nil || !ok || e.Tx > next || end == 0 && e.Tx > after {
			return end, fmt.Errorf("%w: %s breaks off at byte %d", errBrokenJournal, path, end)
		}
		if e.Tx == next {
			if err := visit(e); err != nil {
				return end, err
			}
			next++
		}
		end += int64(len(line))
	}
}
