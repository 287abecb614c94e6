package workflow

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/store/jsonfile"
)

// maxInteger keeps a count of milliseconds within a time.Duration.
const maxInteger = 1 << 40

// findings collects what is wrong with a document, so that all of it is reported at once.
type findings struct{ errors, warnings Problems }

func (f *findings) fail(path, format string, args ...any) {
	f.errors = append(f.errors, Problem{path, fmt.Sprintf(format, args...)})
}

func (f *findings) warn(path, format string, args ...any) {
	f.warnings = append(f.warnings, Problem{path, fmt.Sprintf(format, args...)})
}

// fields reads one JSON object. A getter records a wrong type and returns the
// zero value, as it does for a key that is absent or null.
type fields struct {
	*findings
	path   string
	values map[string]any // nil if there is no object here
	known  []string
}

func (f *findings) object(path string, value any) *fields {
	values, ok := value.(map[string]any)
	if !ok {
		f.fail(path, "must be an object, not %s", describe(value))
	}
	return &fields{findings: f, path: path, values: values}
}

func (o *fields) at(key string) string { return memberPath(o.path, key) }

func (o *fields) get(key string) any {
	o.known = append(o.known, key)
	return o.values[key]
}

func (o *fields) require(keys ...string) {
	for _, key := range keys {
		if value := o.values[key]; o.values != nil && (value == nil || value == "") {
			o.fail(o.at(key), "is required")
		}
	}
}

func (o *fields) child(key string) *fields {
	if value := o.get(key); value != nil {
		return o.object(o.at(key), value)
	}
	return &fields{findings: o.findings, path: o.at(key)}
}

func typed[T any](o *fields, key, want string) T {
	value := o.get(key)
	result, ok := value.(T)
	if !ok && value != nil {
		o.fail(o.at(key), "must be %s, not %s", want, describe(value))
	}
	return result
}

func (o *fields) text(key string) string { return typed[string](o, key, "a string") }

func (o *fields) flag(key string) bool { return typed[bool](o, key, "true or false") }

func (o *fields) oneOf(key string, choices ...string) string {
	value := o.text(key)
	if value != "" && !slices.Contains(choices, value) {
		o.fail(o.at(key), "is %q, but must be one of: %s", value, strings.Join(choices, ", "))
		return ""
	}
	return value
}

func (o *fields) number(key string, least float64) float64 {
	written := typed[json.Number](o, key, "a number")
	if written == "" {
		return 0
	}
	n, err := written.Float64()
	if err != nil || n < least || n > maxInteger {
		o.fail(o.at(key), "is %s, but must be between %v and %d", written, least, maxInteger)
		return 0
	}
	return n
}

func (o *fields) integer(key string, least float64) int {
	n := o.number(key, least)
	if n != math.Trunc(n) {
		o.fail(o.at(key), "is %v, but must be a whole number", n)
	}
	return int(n)
}

func (o *fields) millis(key string, least float64) time.Duration {
	return time.Duration(o.integer(key, least)) * time.Millisecond
}

func (o *fields) texts(key string) []string {
	var result []string
	for i, item := range typed[[]any](o, key, "a list of strings") {
		text, ok := item.(string)
		if !ok || strings.TrimSpace(text) == "" {
			o.fail(itemPath(o.at(key), i), "must be a string that is not empty, not %s", describe(item))
		}
		result = append(result, strings.TrimSpace(text))
	}
	return result
}

// refuseOthers and ignoreOthers deal with the keys that no getter asked for.
func (o *fields) refuseOthers() { o.others(o.fail, "is not a known key") }
func (o *fields) ignoreOthers() { o.others(o.warn, "is not a known key, and is ignored") }

func (o *fields) others(report func(path, format string, args ...any), verdict string) {
	for _, key := range slices.Sorted(maps.Keys(o.values)) {
		if slices.Contains(o.known, key) {
			continue
		}
		if meant := jsonfile.Suggest(key, o.known); meant != "" {
			report(o.at(key), "%s; did you mean %q?", verdict, meant)
		} else {
			report(o.at(key), "%s; the keys here are %s", verdict, strings.Join(o.known, ", "))
		}
	}
}

func memberPath(path, key string) string {
	if isName(key) {
		return path + "." + key
	}
	return path + "[" + strconv.Quote(key) + "]"
}

func itemPath(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }

// typeOf names a decoded value's JSON type, as a parameter's declaration does.
func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

func describe(value any) string {
	switch kind := typeOf(value); kind {
	case "array", "object":
		return "an " + kind
	case "null":
		return kind
	default:
		return fmt.Sprintf("the %s %.40s", kind, Encode(value))
	}
}

// decode keeps numbers as they were written, so that a long id survives. Invalid JSON reads as null.
func decode(raw []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

// Encode is the canonical form of a value that can be JSON: compact, with sorted keys, and with <, > and & readable.
func Encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
