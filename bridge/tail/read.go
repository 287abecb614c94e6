// Package tail follows files that other processes append lines to.
package tail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"botmux/store/agentfile"
)

const (
	// MaxLine is the longest line that is handed on. A longer one is skipped.
	MaxLine = 32 << 20
	// batch is about how much one Read takes in, so that a backlog arrives in bounded pieces.
	batch = 4 << 20
	// lookBack is how far from the end Rewind searches.
	lookBack = 64 << 20
	block    = 64 << 10
)

// Read calls each for the whole lines that follow offset, and returns the offset
// after them. A line is valid only during the call. A half-written last line
// waits for its end; a missing file is empty; a file that has shrunk is followed from its new end.
func Read(path string, offset int64, each func(line []byte)) (next int64, more bool, err error) {
	file, size, err := open(path)
	if file == nil {
		return offset, false, err
	}
	defer func() { _ = file.Close() }()
	if size <= offset {
		return size, false, nil
	}
	reader := bufio.NewReaderSize(io.NewSectionReader(file, offset, size-offset), int(min(size-offset, block)))
	next = offset
	for next-offset < batch {
		line, length, err := readLine(reader)
		if errors.Is(err, io.EOF) {
			return next, false, nil
		} else if err != nil {
			return next, false, err
		}
		if next += length; len(line) > 0 {
			each(line)
		}
	}
	return next, next < size, nil
}

// EndsAt reports a file with nothing after offset, at less cost than Read.
func EndsAt(path string, offset int64) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == offset
}

// Rest returns what follows offset, if that is no longer than a line may be.
func Rest(path string, offset int64) []byte {
	file, size, _ := open(path)
	if file == nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	if size <= offset || size-offset > MaxLine {
		return nil
	}
	rest := make([]byte, size-offset)
	n, _ := file.ReadAt(rest, offset)
	return rest[:n]
}

// readLine returns the line without its end, or nothing if it is too long, and its length in the file.
func readLine(reader *bufio.Reader) (line []byte, length int64, err error) {
	for {
		piece, err := reader.ReadSlice('\n')
		length += int64(len(piece))
		switch {
		case length > MaxLine:
			line = nil
		case err == nil && line == nil:
			line = piece
		default:
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimRight(line, "\r\n"), length, err
		}
	}
}

// Span is where a line lies in its file, its line end included.
type Span struct{ Start, End int64 }

// Rewind walks a file's whole lines from the last to the first, and returns the
// first for which match holds. If there is none, it returns an empty Span where
// the search ended: the start of the file, unless the file is huge.
func Rewind(path string, match func(line []byte) bool) (span Span, found bool, err error) {
	file, size, err := open(path)
	if file == nil {
		return Span{}, false, err
	}
	defer func() { _ = file.Close() }()

	var window []byte // the unvisited bytes from start on
	start, whole := size, false
	for {
		cut := bytes.LastIndexByte(bytes.TrimSuffix(window, []byte("\n")), '\n') + 1
		if cut == 0 && start > 0 {
			if size-start >= lookBack {
				end := start + int64(len(window))
				return Span{end, end}, false, nil
			}
			// Doubling keeps the copying linear in the length of a long line.
			step := min(start, int64(max(block, len(window))))
			grown := make([]byte, step, step+int64(len(window)))
			start -= step
			if _, err := file.ReadAt(grown, start); err != nil {
				return Span{}, false, err
			}
			window = append(grown, window...)
			continue
		}
		if len(window) == 0 {
			return Span{}, false, nil
		}
		line := window[cut:]
		whole = whole || bytes.HasSuffix(line, []byte("\n"))
		if whole && match(bytes.TrimRight(line, "\r\n")) {
			return Span{start + int64(cut), start + int64(len(window))}, true, nil
		}
		window = window[:cut]
	}
}

// open returns a nil file and no error if there is no such file.
func open(path string) (*os.File, int64, error) {
	file, err := agentfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}
