package alerts

import (
	"regexp"
	"slices"
	"strings"
)

// A filter is one condition that an event must meet: FIELD=VALUE, FIELD!=VALUE, FIELD=~REGEXP or FIELD!~REGEXP.
type filter struct {
	path    string
	negated bool
	matches func(string) bool
}

func parseFilter(typed string) (f filter, err error) {
	// Only the operator is read in its full-width form too: the value is the sender's to spell.
	parts := regexp.MustCompile(`(?s)^([^=!~＝！～]+)([!！][=＝~～]|[=＝][=＝~～]?|[~～])(.*)$`).FindStringSubmatch(strings.TrimSpace(typed))
	if parts == nil || strings.ContainsAny(cleanPath(parts[1]), " \n") || cleanPath(parts[1]) == "" {
		return f, badFilter.With(typed)
	}
	f.path, f.negated = cleanPath(parts[1]), strings.ContainsAny(parts[2], "!！")
	if strings.HasPrefix(f.path, "@") && !slices.Contains([]string{"@event", "@branch", "@body"}, f.path) {
		return f, badFilter.With(typed)
	}
	want := unquote(strings.TrimSpace(parts[3]))
	if !strings.ContainsAny(parts[2], "~～") {
		f.matches = func(value string) bool { return strings.EqualFold(value, want) }
		return f, nil
	}
	pattern, err := regexp.Compile("(?i)" + want)
	if err != nil {
		return f, badPattern.With(typed, strings.Replace(err.Error(), "(?i)", "", 1))
	}
	f.matches = pattern.MatchString
	return f, nil
}

func unquote(text string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		if inner, opens := strings.CutPrefix(text, pair[0]); opens && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimSuffix(inner, pair[1])
		}
	}
	return text
}

// values returns what the event has at a path. A missing field reads as one empty value.
func (e *event) values(path string) (values []string) {
	switch path {
	case "@event":
		return []string{e.Kind}
	case "@branch":
		return []string{e.Branch}
	case "@body":
		return []string{e.Body}
	}
	for _, found := range e.payload.all(path) {
		if found.object() != nil {
			values = append(values, encodeJSON(found.value))
		} else {
			values = append(values, found.String())
		}
	}
	if len(values) == 0 {
		return []string{""}
	}
	return values
}

// unmet returns the first filter that the event does not meet, or "". In a list, one item that meets it is enough.
func (e *event) unmet(filters []string) string {
	for _, typed := range filters {
		f, err := parseFilter(typed)
		if err != nil || !slices.ContainsFunc(e.values(f.path), func(value string) bool { return f.matches(value) != f.negated }) {
			return typed
		}
	}
	return ""
}

// key joins the values at some paths, separated by commas. It is empty if the event has none of them.
func (e *event) key(paths string) string {
	var values []string
	for _, path := range strings.FieldsFunc(paths, func(r rune) bool { return r == ',' || r == '，' }) {
		values = append(values, e.values(cleanPath(path))...)
	}
	if strings.Join(values, "") == "" {
		return ""
	}
	return encodeJSON(values)
}
