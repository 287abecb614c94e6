// Package jsonfile reads JSON as people save it: with a byte order mark, as
// UTF-16, with comments or with trailing commas. What it cannot read, it
// refuses with the line and the cause.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"botmux/store/agentfile"
)

// Limits on a file.
const (
	MaxSize  = 1 << 20
	MaxDepth = 64
)

// Error is a fault at a line of a file.
type Error struct {
	Line  int // 0 if it is not known
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

// Value is a JSON value that knows where it stood.
type Value struct {
	Key      string          // its name, if it is a member of an object
	Line     int             // of its key, or else of its first character
	Raw      json.RawMessage // standard JSON, fit for encoding/json
	Children []Value         // the members of an object or the items of an array, in file order
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return len(v.Raw) > 0 && v.Raw[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return len(v.Raw) > 0 && v.Raw[0] == '[' }

// Member returns the member of an object that is named key.
func (v Value) Member(key string) (Value, bool) {
	for _, child := range v.Children {
		if child.Key == key {
			return child, v.IsObject()
		}
	}
	return Value{}, false
}

// Errorf returns an Error at v's line.
func (v Value) Errorf(format string, args ...any) error {
	return &Error{Line: v.Line, Cause: fmt.Sprintf(format, args...)}
}

// Read parses the file at path. Its errors name the file.
func Read(path string) (Value, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return Value{}, err
	}
	value, err := Parse(data)
	if err != nil {
		return Value{}, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// ReadBytes reads just enough of a file for Parse or Text to accept or refuse it.
func ReadBytes(path string) ([]byte, error) {
	file, err := agentfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, MaxSize+1))
}

// Parse reads one JSON value. A key that appears twice in an object is refused,
// since either reading could be the wrong one.
func Parse(data []byte) (Value, error) {
	text, err := Text(data)
	if err != nil {
		return Value{}, err
	}
	if err := standardize(text); err != nil {
		return Value{}, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return Value{}, &Error{Line: 1, Cause: "the file is empty"}
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return Value{}, explain(text, syntax)
	}
	walk := walker{text: text, tokens: json.NewDecoder(bytes.NewReader(text)), line: 1}
	walk.tokens.UseNumber()
	return walk.value()
}

// walker builds the tree of a text that is known to be valid.
type walker struct {
	text   []byte
	tokens *json.Decoder
	offset int // where line was last counted
	line   int
}

// next moves to the start of the next token.
func (w *walker) next() {
	rest := bytes.TrimLeft(w.text[w.tokens.InputOffset():], " \t\n,:")
	start := len(w.text) - len(rest)
	w.line += bytes.Count(w.text[w.offset:start], []byte("\n"))
	w.offset = start
}

func (w *walker) value() (Value, error) {
	w.next()
	value, start := Value{Line: w.line}, w.offset
	token, err := w.tokens.Token()
	if open, ok := token.(json.Delim); ok {
		value.Children, err = w.children(open == '{')
	}
	value.Raw = w.text[start:w.tokens.InputOffset()]
	return value, err
}

func (w *walker) children(named bool) ([]Value, error) {
	var children []Value
	seen := map[string]int{}
	for w.tokens.More() {
		w.next()
		key, line := "", w.line
		if named {
			token, err := w.tokens.Token()
			if err != nil {
				return nil, err
			}
			key, _ = token.(string)
			if first, again := seen[key]; again {
				return nil, &Error{Line: line, Cause: fmt.Sprintf("%q is already set at line %d; keep one of the two", key, first)}
			}
			seen[key] = line
		}
		child, err := w.value()
		if err != nil {
			return nil, err
		}
		child.Key, child.Line = key, line
		children = append(children, child)
	}
	_, err := w.tokens.Token()
	return children, err
}
