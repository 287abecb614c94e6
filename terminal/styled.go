package terminal

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Unstyle turns rows with colour sequences into a Screen's Lines and Solid. A
// style carries over from one row to the next.
func Unstyle(rows []string) (lines, solid []string) {
	lines, solid = make([]string, len(rows)), make([]string, len(rows))
	faint := false
	var all, bright []byte
	for i, row := range rows {
		all, bright = all[:0], bright[:0]
		for row != "" {
			end := strings.IndexAny(row, "\x1b\x0e\x0f") // ESC, SO and SI
			if end < 0 {
				end = len(row)
			}
			if all = append(all, row[:end]...); faint {
				bright = append(bright, strings.Repeat(" ", utf8.RuneCountInString(row[:end]))...)
			} else {
				bright = append(bright, row[:end]...)
			}
			if row = row[end:]; strings.HasPrefix(row, "\x1b") {
				var sequence string
				sequence, row = cutSequence(row)
				faint = faintAfter(sequence, faint)
			} else if row != "" {
				row = row[1:]
			}
		}
		lines[i] = strings.ToValidUTF8(string(bytes.TrimRight(all, " ")), "\uFFFD")
		if solid[i] = lines[i]; !bytes.Equal(all, bright) {
			solid[i] = strings.ToValidUTF8(string(bytes.TrimRight(bright, " ")), "\uFFFD")
		}
	}
	return lines, solid
}

// cutSequence splits off the colour or hyperlink sequence with which row starts.
func cutSequence(row string) (sequence, rest string) {
	end := -1
	switch {
	case strings.HasPrefix(row, "\x1b["):
		end = strings.IndexFunc(row[2:], func(r rune) bool { return r >= '@' && r <= '~' })
	case strings.HasPrefix(row, "\x1b]"):
		if end = strings.IndexAny(row[2:], "\a\x1b"); end >= 0 && strings.HasPrefix(row[2+end:], "\x1b\\") {
			end++
		}
	}
	if end < 0 {
		return "", row[1:]
	}
	return row[:end+3], row[end+3:]
}

func faintAfter(sequence string, faint bool) bool {
	if !strings.HasPrefix(sequence, "\x1b[") || !strings.HasSuffix(sequence, "m") {
		return faint
	}
	params := strings.Split(sequence[2:len(sequence)-1], ";")
	for i := 0; i < len(params); i++ {
		switch params[i] {
		case "", "0", "22":
			faint = false
		case "2":
			faint = true
		case "38", "48", "58": // a colour follows, as 5;index or 2;r;g;b
			if i += 2; i < len(params) && params[i-1] == "2" {
				i += 2
			}
		}
	}
	return faint
}

// TrimBlank returns lines without the empty ones at the end.
func TrimBlank(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
