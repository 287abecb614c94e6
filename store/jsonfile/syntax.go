package jsonfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// standardize turns comments, trailing commas and exotic spaces into plain
// spaces, so that every line keeps its number, and enforces MaxDepth.
func standardize(text []byte) error {
	depth, last, comma := 0, byte(0), -1
	for at := 0; at < len(text); {
		size, err := ignorable(text, at)
		if err != nil {
			return err
		}
		if size > 0 {
			blank(text[at : at+size])
			at += size
			continue
		}
		switch text[at] {
		case '"':
			at = endOfString(text, at)
		case '[', '{':
			if depth++; depth > MaxDepth {
				return errorAt(text, at, fmt.Sprintf("nested deeper than the limit of %d", MaxDepth))
			}
		case ']', '}':
			if depth--; comma >= 0 {
				text[comma] = ' '
			}
		}
		comma = -1
		if text[at] == ',' && last != '[' && last != '{' {
			comma = at
		}
		last = text[at]
		at++
	}
	return nil
}

// ignorable returns the length of the space or comment that starts at an offset.
func ignorable(text []byte, at int) (int, error) {
	rest := text[at:]
	switch r, size := utf8.DecodeRune(rest); {
	case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		return size, nil
	case r == '#' || bytes.HasPrefix(rest, []byte("//")):
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return len(line), nil
	case bytes.HasPrefix(rest, []byte("/*")):
		body, _, closed := bytes.Cut(rest[2:], []byte("*/"))
		if !closed {
			return 0, errorAt(text, at, "this /* comment has no closing */")
		}
		return len(body) + len("/**/"), nil
	}
	return 0, nil
}

func blank(span []byte) {
	for i, b := range span {
		if b != '\n' {
			span[i] = ' '
		}
	}
}

// endOfString returns the offset of the closing quote, or of the end of the line if there is none.
func endOfString(text []byte, at int) int {
	for at++; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"', '\n':
			return at
		}
	}
	return len(text) - 1
}

// explain words a syntax error for someone who is not a programmer. It quotes
// no more than one character, because the file may hold secrets.
func explain(text []byte, syntax *json.SyntaxError) error {
	message := syntax.Error()
	if strings.Contains(message, "unexpected end") {
		return errorAt(text, len(bytes.TrimRight(text, " \n")), `the file ends too early: a closing ", } or ] is missing`)
	}
	at := int(syntax.Offset) - 1
	found, _ := utf8.DecodeRune(text[at:])
	var cause string
	switch {
	case strings.Contains(message, "in string literal") && found == '\n':
		cause = `a closing " is missing (inside a text, write a line break as \n)`
	case strings.Contains(message, "in string literal"):
		cause = fmt.Sprintf(`a text holds the control character %q; write a tab as \t`, found)
	case strings.Contains(message, "escape"):
		cause = `a backslash inside a text must be doubled: \\`
	case strings.ContainsRune("'‘’“”＂", found):
		cause = fmt.Sprintf(`%c is not a JSON quote; use the plain "`, found)
	case strings.ContainsRune("，：｛｝［］【】、", found):
		cause = fmt.Sprintf("%c is full-width punctuation; type it again with the Chinese input method off", found)
	case found == '`':
		cause = "a Markdown fence was copied along; remove the ``` lines"
	case strings.Contains(message, "after top-level"):
		cause = "there is more after the end of the JSON; several objects go in one [ ... ] list"
	case strings.Contains(message, "after object key:value"), strings.Contains(message, "after array element"):
		cause = fmt.Sprintf("a comma or a closing bracket is missing before %q", found)
	case strings.Contains(message, "after object key"):
		cause = "a colon is missing after the key"
	case strings.Contains(message, "object key"):
		cause = fmt.Sprintf(`expected a key in "double quotes", found %q`, found)
	default:
		cause = fmt.Sprintf(`unexpected %q: a value is a text in "double quotes", a number, true, false, null, [...] or {...}`, found)
	}
	return errorAt(text, at, cause)
}
