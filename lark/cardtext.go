package lark

import (
	"cmp"
	"encoding/json"
)

// card writes the title, text, fields and button labels of a card. It takes the
// 1.0 and 2.0 formats and the lossy one of events, by walking what they share.
func (f *flattener) card(content []byte) {
	var root map[string]any
	if json.Unmarshal(content, &root) != nil {
		return
	}
	var original map[string]any
	if json.Unmarshal([]byte(stringAt(root, "user_dsl")), &original) == nil {
		root = original
	}
	f.element(root)
}

func stringAt(object map[string]any, key string) string {
	text, _ := object[key].(string)
	return text
}

func (f *flattener) element(value any) {
	switch value := value.(type) {
	case string:
		f.markdown(value)
	case []any:
		for _, child := range value {
			if line, inline := child.([]any); inline {
				for _, piece := range line {
					f.element(piece)
				}
			} else {
				f.element(child)
			}
			f.endLine()
		}
	case map[string]any:
		f.component(value)
	}
}

func (f *flattener) component(c map[string]any) {
	switch stringAt(c, "tag") {
	case "a":
		f.link(stringAt(c, "text"), stringAt(c, "href"))
	case "at":
		f.at(stringAt(c, "user_id"), stringAt(c, "user_name"))
	case "img":
		f.image(cmp.Or(stringAt(c, "img_key"), stringAt(c, "image_key")))
	case "code_block":
		f.code(stringAt(c, "language"), stringAt(c, "text"))
	case "text":
		f.words(stringAt(c, "text"))
	case "plain_text":
		f.write(stringAt(c, "content"))
	case "button":
		f.write("[")
		f.element(c["text"])
		f.write("]")
		if target := buttonTarget(c); target != "" {
			f.write("(" + target + ")")
		}
	case "table":
		f.table(c)
	default:
		for _, key := range []string{"header", "title", "subtitle", "text", "content", "fields", "body", "elements", "columns", "actions", "extra"} {
			if child, ok := c[key]; ok {
				f.element(child)
				f.endLine()
			}
		}
	}
}

func objectsAt(object map[string]any, key string) []map[string]any {
	list, _ := object[key].([]any)
	var objects []map[string]any
	for _, item := range list {
		if child, ok := item.(map[string]any); ok {
			objects = append(objects, child)
		}
	}
	return objects
}

func buttonTarget(button map[string]any) string {
	targets, _ := button["multi_url"].(map[string]any)
	target := cmp.Or(stringAt(button, "url"), stringAt(targets, "url"))
	for _, behavior := range objectsAt(button, "behaviors") {
		target = cmp.Or(target, stringAt(behavior, "default_url"))
	}
	return target
}

func (f *flattener) table(table map[string]any) {
	const mostColumns = 50 // Feishu's own limit
	columns := objectsAt(table, "columns")
	columns = columns[:min(len(columns), mostColumns)]
	for _, column := range columns {
		f.write("| " + cmp.Or(stringAt(column, "display_name"), stringAt(column, "name")) + " ")
	}
	for _, row := range objectsAt(table, "rows") {
		f.write("|\n")
		for _, column := range columns {
			cell, isText := row[stringAt(column, "name")].(string)
			if !isText {
				raw, _ := json.Marshal(row[stringAt(column, "name")])
				cell = string(raw)
			}
			f.write("| " + cell + " ")
		}
	}
	f.write("|\n")
}
