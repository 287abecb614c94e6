package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type source int

const (
	fromParams   source = iota // params.a.b
	fromRun                    // run.chatId
	fromOutput                 // node.output.a.b
	fromPrevious               // node.previous.a.b
)

// What a reference may ask about the run itself.
const (
	runID      = "id"
	runApp     = "larkAppId"
	runChat    = "chatId"
	runMessage = "rootMessageId"
)

func (c Chat) field(name string) string {
	return map[string]string{runApp: c.App, runChat: c.ID, runMessage: c.Root}[name]
}

type reference struct {
	source source
	node   string
	path   []string // never empty
	at     string   // its JSON path in the definition
	inText bool     // written as ${...}, not as a $ref object
}

func parseReference(written string) (reference, error) {
	ref, rest, ok := splitReference(written)
	if !ok {
		return ref, errors.New("is not a reference: write params.<name>, run.<field>, <node>.output.<key> or <node>.previous.<key>")
	}
	ref.path = strings.Split(rest, ".")
	for _, segment := range ref.path {
		if !isSegment(segment) {
			return ref, fmt.Errorf("has the key %q, which a reference cannot hold", segment)
		}
	}
	if fields := []string{runID, runApp, runChat, runMessage}; ref.source == fromRun && !slices.Contains(fields, rest) {
		return ref, fmt.Errorf("is not known: a run has %s", strings.Join(fields, ", "))
	}
	return ref, nil
}

func splitReference(written string) (ref reference, rest string, ok bool) {
	if rest, ok := strings.CutPrefix(written, "params."); ok {
		return reference{source: fromParams}, rest, true
	}
	if node, rest, ok := strings.Cut(written, ".output."); ok && !strings.Contains(node+".", ".previous.") {
		return reference{source: fromOutput, node: node}, rest, true
	}
	if node, rest, ok := strings.Cut(written, ".previous."); ok {
		return reference{source: fromPrevious, node: node}, rest, true
	}
	rest, ok = strings.CutPrefix(written, "run.")
	return reference{source: fromRun}, rest, ok
}

func isSegment(s string) bool {
	return isName(s) && s != "__proto__" && s != "prototype" && s != "constructor"
}

func isRefObject(value any) bool {
	object, _ := value.(map[string]any)
	_, has := object["$ref"]
	return has
}

// literal is a string in which references are not resolved.
func (o *fields) literal(key string) string {
	value := strings.TrimSpace(o.text(key))
	o.refuseReference(o.at(key), value)
	return value
}

func (f *findings) refuseReference(path, value string) {
	if strings.Contains(value, "${") {
		f.fail(path, "cannot hold a reference")
	}
}

// substitute returns value with each reference replaced by what lookup finds.
// What it inserts is data, and is not searched for references again.
func substitute(f *findings, path string, value any, lookup func(reference) (any, error)) any {
	switch value := value.(type) {
	case string:
		return interpolate(f, path, value, lookup)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = substitute(f, itemPath(path, i), item, lookup)
		}
		return items
	case map[string]any:
		if isRefObject(value) {
			o := f.object(path, value)
			defer o.refuseOthers()
			return resolve(f, reference{at: o.at("$ref")}, o.text("$ref"), lookup)
		}
		members := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members[key] = substitute(f, memberPath(path, key), value[key], lookup)
		}
		return members
	}
	return value
}

func interpolate(f *findings, path, text string, lookup func(reference) (any, error)) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		out.WriteString(before)
		if lookalike := nearReference(before); lookalike != "" {
			f.warn(path, `has %q, which stays as it is: a reference is written "${params.name}"`, lookalike)
		}
		if !opened {
			return out.String()
		}
		written, after, closed := strings.Cut(rest, "}")
		if !closed {
			f.fail(path, `has a "${" that is never closed`)
			return ""
		}
		switch value := resolve(f, reference{at: path, inText: true}, written, lookup).(type) {
		case string:
			out.WriteString(value)
		case []any, map[string]any:
			f.fail(path, "%q is %s, which cannot be put into text", written, describe(value))
		default:
			out.Write(Encode(value))
		}
		text = after
	}
}

// nearReference finds the beginning of a reference as other tools, or a Chinese keyboard, write it.
func nearReference(text string) string {
	for _, opening := range [...]string{"{params.", "{ params.", "$params.", "￥{", "¥{", "＄{", "｛params."} {
		if strings.Contains(text, opening) {
			return opening
		}
	}
	return ""
}

func resolve(f *findings, place reference, written string, lookup func(reference) (any, error)) any {
	ref, err := parseReference(strings.TrimSpace(written))
	var value any
	if err == nil {
		ref.at, ref.inText = place.at, place.inText
		value, err = lookup(ref)
	}
	if err != nil {
		f.fail(place.at, "%.80q %v", written, err)
	}
	return value
}

// descend follows path into a decoded value.
func descend(value any, path []string) (any, error) {
	for i, key := range path {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[key]
		case []any:
			if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(parent) {
				value, found = parent[index], true
			}
		}
		if !found {
			return nil, fmt.Errorf("has no value: there is no %q", strings.Join(path[:i+1], "."))
		}
	}
	return value, nil
}
