package card

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// maxRuns keeps a diff's colours within the number of elements that a card may have.
const maxRuns = 40

// verbatim shows text as it is, in a box that wraps. Feishu would cut a code block off at the edge of a phone.
func verbatim(text string) Element {
	if strings.TrimSpace(text) == "" {
		return Element{}
	}
	return shaded(Text(text))
}

func shaded(elements ...Element) Element {
	column := Element{Tag: "column", Width: "weighted", Weight: 1, Padding: "8px", VerticalSpacing: "0px", Elements: present(elements)}
	return Element{Tag: "column_set", BackgroundStyle: Grey, Columns: []Element{column}}
}

// splitVerbatim cuts text into parts that each weigh at most size, between lines where it can.
func splitVerbatim(text string, size int) (parts []part) {
	for text != "" {
		head := Head(text, size)
		for weight := weigh(Disarm(head)); weight > size; weight = weigh(Disarm(head)) {
			head = Head(head, len(head)*size/weight*9/10)
		}
		if line := strings.LastIndexByte(head, '\n'); len(head) < len(text) && line > len(head)/4 {
			head = head[:line+1]
		}
		parts, text = append(parts, part{source: head}), text[len(head):]
	}
	return parts
}

var (
	hunkHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`) })
	changedRow = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\x{2007}*(?:\d+ )?([-+])`) })
)

// side is where a hunk stands in the old or the new file.
type side struct{ line, left int }

func readSide(start, length string) side {
	s := side{left: 1}
	s.line, _ = strconv.Atoi(start)
	if length != "" {
		s.left, _ = strconv.Atoi(length)
	}
	return s
}

func (s *side) take() int {
	s.line, s.left = s.line+1, s.left-1
	return s.line - 1
}

// numbered returns a unified diff with each file's name, and each row's line number:
// for a removed row that in the old file. A row that it cannot read stays as it is.
func numbered(diff string) string {
	const digitWide = "\u2007" // a space that keeps numbers aligned in any font
	rows := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	var out []string
	var before, after side
	width, counted := 0, true
	number := func(line int, sign, row string) {
		digits := strconv.Itoa(line)
		out = append(out, strings.Repeat(digitWide, max(0, width-len(digits)))+digits+" "+sign+" "+row[1:])
	}
	for i := 0; i < len(rows); i++ {
		switch row, hunk := rows[i], hunkHeader().FindStringSubmatch(rows[i]); {
		case after.left > 0 && strings.HasPrefix(row, "+"):
			number(after.take(), "+", row)
		case before.left > 0 && strings.HasPrefix(row, "-"):
			number(before.take(), "-", row)
		case before.left > 0 && after.left > 0 && strings.HasPrefix(row, " "):
			before.take()
			number(after.take(), digitWide, row)
		case hunk != nil:
			before, after = readSide(hunk[1], hunk[2]), readSide(hunk[3], hunk[4])
			width = len(strconv.Itoa(max(before.line+before.left, after.line+after.left) - 1))
			if i > 0 && !strings.HasPrefix(out[len(out)-1], fileMark) {
				out = append(out, "⋯")
			}
		case counted && strings.HasPrefix(row, "--- ") && i+1 < len(rows) && strings.HasPrefix(rows[i+1], "+++ "):
			i++
			out = append(out, fileRow(row[4:], rows[i][4:]))
		default:
			// After a header without numbers, a changed row cannot be told from a file's name.
			counted = counted && row != "@@"
			out = append(out, row)
		}
	}
	return strings.Join(out, "\n")
}

const fileMark = "📄 "

func fileRow(before, after string) string {
	if before == after || before == "/dev/null" {
		return fileMark + after
	}
	return fmt.Sprintf("%s%s → %s", fileMark, before, after)
}

// coloured is verbatim for a numbered diff, with what it adds in green and what it removes in red.
func coloured(diff string) Element {
	var runs []Element
	for row := range strings.SplitSeq(diff, "\n") {
		run := Text(row)
		if sign := changedRow().FindStringSubmatch(row); sign != nil {
			run.Text.Color = map[string]Color{"+": Green, "-": Red}[sign[1]]
		}
		if n := len(runs) - 1; n >= 0 && (runs[n].Text.Color == run.Text.Color || row == "") {
			runs[n].Text.Content += "\n" + run.Text.Content
		} else if row != "" {
			runs = append(runs, run)
		}
	}
	if len(runs) == 0 || len(runs) > maxRuns {
		return verbatim(diff)
	}
	return shaded(runs...)
}
