package terminal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// footerRows is how many rows of hints and status may follow a CLI's input box.
const footerRows = 4

// Filter returns what a CLI's screen says, as plain text: without frames, logos,
// spinners, the input box and the status rows below it.
func Filter(lines []string) string {
	var kept []string
	for _, line := range withoutInputBox(TrimBlank(lines)) {
		line = undecorate(line)
		if line != "" || len(kept) > 0 && kept[len(kept)-1] != "" {
			kept = append(kept, line)
		}
	}
	return strings.Join(TrimBlank(kept), "\n")
}

// Markdown returns Markdown that shows plain text as it is, line by line.
func Markdown(text string) string {
	var out strings.Builder
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			out.WriteByte('\n')
		}
		words := strings.TrimLeft(line, " \t")
		out.WriteString(strings.Repeat("\u00a0", len(line)-len(words))) // spaces would make it code
		leading := true                                                 // nothing but digits so far
		for _, r := range words {
			if strings.ContainsRune("\\`*_[]<>&|~#", r) || leading && strings.ContainsRune("-+=.):", r) {
				out.WriteByte('\\')
			}
			leading = leading && unicode.IsDigit(r)
			out.WriteRune(r)
		}
	}
	return out.String()
}

// withoutInputBox cuts the screen at a prompt that sits under a rule near its end.
// A dialog has no such box, and stays.
func withoutInputBox(lines []string) []string {
	for bottom := len(lines) - 1; bottom >= max(0, len(lines)-1-footerRows); bottom-- {
		if !isRule(lines[bottom]) {
			continue
		}
		top := bottom - 1
		for top >= 0 && !isRule(lines[top]) {
			top--
		}
		if top >= 0 && strings.ContainsRune("❯›>*!", firstRune(undecorate(lines[top+1]))) {
			return lines[:top]
		}
	}
	return lines
}

func undecorate(line string) string {
	line = Typeable(line)
	if isSpinnerLine(line) {
		return ""
	}
	// A frame's sides and a logo go; bars between a table's columns stay.
	line = strings.TrimRightFunc(line, IsDrawingOrSpace)
	if IsDrawing(firstRune(line)) {
		line = strings.TrimLeftFunc(line, IsDrawingOrSpace)
	}
	if bullet := firstRune(line); slices.Contains([]rune("●⏺✦⎿"), bullet) {
		line = strings.TrimLeftFunc(strings.Replace(line, string(bullet), "", 1), unicode.IsSpace)
	}
	return line
}

func isRule(line string) bool {
	line = strings.TrimSpace(line)
	return utf8.RuneCountInString(line) >= 10 && !strings.ContainsFunc(line, func(r rune) bool { return !IsDrawing(r) })
}

// isSpinnerLine spares a list item that merely starts with a spinner's dot.
func isSpinnerLine(line string) bool {
	first := firstRune(line)
	return isSpinner(first) && (first != '·' || strings.Contains(line, "…"))
}

func isSpinner(r rune) bool {
	return strings.ContainsRune("·✢✳✶✻✽", r) || r > 0x2800 && r <= 0x28FF
}

// IsDrawing reports whether r is a box-drawing character or a block element.
func IsDrawing(r rune) bool { return r >= 0x2500 && r <= 0x259F }

// IsDrawingOrSpace reports whether r may be part of a frame or of its padding.
func IsDrawingOrSpace(r rune) bool { return IsDrawing(r) || unicode.IsSpace(r) }

func firstRune(line string) rune {
	r, _ := utf8.DecodeRuneInString(strings.TrimSpace(line))
	return r
}
