package alerts

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A node is a piece of a JSON body. Senders change their formats, so whatever is missing, or of another type, reads as empty.
type node struct{ value any }

func parseJSON(body []byte) (n node, isJSON bool) {
	if !json.Valid(body) {
		return n, false
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // ids are longer than a float
	err := decoder.Decode(&n.value)
	return n, err == nil
}

func encodeJSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSpace(out.String())
}

// cleanPath turns "$.alerts[0].labels" into "alerts.0.labels".
func cleanPath(path string) string {
	path = strings.NewReplacer("[]", "", "[*]", "", "[", ".", "]", "", "．", ".", "。", ".").Replace(strings.TrimSpace(path))
	return strings.TrimPrefix(strings.TrimPrefix(path, "$."), ".")
}

// all returns what is at a dotted path. A list on the way stands for each of its items, unless a number picks one.
func (n node) all(path string) (found []node) {
	switch value := n.value.(type) {
	case []any:
		first, rest, _ := strings.Cut(path, ".")
		if i, err := strconv.Atoi(first); err == nil && i >= 0 && i < len(value) {
			return node{value[i]}.all(rest)
		}
		for _, item := range value {
			found = append(found, node{item}.all(path)...)
		}
		return found
	case map[string]any:
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') { // a key may itself hold dots
			if child, has := value[path[:end]]; has {
				return node{child}.all(strings.TrimPrefix(path[end:], "."))
			}
		}
	}
	if path == "" && n.value != nil {
		return []node{n}
	}
	return nil
}

func (n node) at(path string) node {
	if found := n.all(path); len(found) > 0 {
		return found[0]
	}
	return node{}
}

func (n node) has(path string) bool { return n.at(path).value != nil }

// String is empty for an object or a list.
func (n node) String() string {
	switch value := n.value.(type) {
	case string:
		return strings.TrimSpace(value)
	case json.Number:
		return value.String()
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}

// text returns the first of the paths that holds some.
func (n node) text(paths ...string) string {
	for _, path := range paths {
		if text := n.at(path).String(); text != "" {
			return text
		}
	}
	return ""
}

func (n node) object() map[string]any {
	object, _ := n.value.(map[string]any)
	return object
}

// leaves lists up to limit values under their paths, the shallow ones first.
func (n node) leaves(limit int) (found []field) {
	type branch struct {
		path string
		node
	}
	for queue := []branch{{"", n}}; len(queue) > 0 && len(found) < limit; queue = queue[1:] {
		next := queue[0]
		list, _ := next.value.([]any)
		for i, item := range list[:min(len(list), limit)] {
			queue = append(queue, branch{next.path + "." + strconv.Itoa(i), node{item}})
		}
		for _, key := range slices.Sorted(maps.Keys(next.object())) {
			queue = append(queue, branch{next.path + "." + key, node{next.object()[key]}})
		}
		if text := next.String(); text != "" {
			found = append(found, field{strings.TrimPrefix(next.path, "."), text})
		}
	}
	return found
}
