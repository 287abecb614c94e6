package lark

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"botmux/assets/texts"
)

// post is rich text: lines of nodes.
type post struct {
	Title    string       `json:"title"`
	Lines    [][]node     `json:"content"`
	Markdown [][]node     `json:"content_v2"`
	Files    []attachment `json:"files"`
}

type node struct {
	attachment
	Tag      string `json:"tag"`
	Href     string `json:"href"`
	UserID   string `json:"user_id"`
	UserName string `json:"user_name"`
	Language string `json:"language"`
	Emoji    string `json:"emoji_type"`
}

// parsePost keeps whatever fits the shape: one odd node must not cost the rest.
func parsePost(content []byte) post {
	var p post
	_ = json.Unmarshal(content, &p)
	if p.Lines != nil || p.Markdown != nil {
		return p
	}
	var locales map[string]post
	_ = json.Unmarshal(content, &locales)
	for _, locale := range slices.Backward(slices.Sorted(maps.Keys(locales))) { // zh_cn first
		if local := locales[locale]; local.Lines != nil || local.Markdown != nil {
			local.Files = append(local.Files, p.Files...)
			return local
		}
	}
	return p
}

func (f *flattener) post(content []byte) {
	p := parsePost(content)
	if p.Title != "" {
		f.write(p.Title + "\n")
	}
	lines := p.Lines
	if len(p.Markdown) > 0 {
		lines = p.Markdown
	}
	for _, line := range lines {
		for _, n := range line {
			f.node(n)
		}
		if len(line) == 0 {
			f.write("\n")
		}
		f.endLine()
	}
	for _, file := range p.Files {
		f.attachment(file, "file")
		f.endLine()
	}
}

func (f *flattener) node(n node) {
	switch n.Tag {
	case "text":
		f.words(n.Text)
	case "md":
		f.markdown(n.Text)
	case "a":
		f.link(n.Text, n.Href)
	case "at":
		f.at(n.UserID, n.UserName)
	case "img":
		f.image(n.Image)
	case "media", "file":
		f.attachment(n.attachment, "video.mp4")
	case "code_block":
		f.code(strings.ToLower(n.Language), n.Text)
	case "emotion":
		f.write("[" + n.Emoji + "]")
	case "hr":
		f.endLine()
		f.write("---\n")
	default:
		f.write(cmp.Or(n.Text, "["+texts.BodyUnreadable.With(n.Tag).In(f.lang)+"]"))
	}
}

func (f *flattener) link(label, target string) {
	if label == "" || target == "" || label == target {
		f.write(cmp.Or(target, label))
		return
	}
	f.write("[" + label + "](" + target + ")")
}

// at takes a placeholder or, as in what bots post, the id itself.
func (f *flattener) at(id, name string) {
	who, known := f.mentions[id]
	switch {
	case known:
		f.mention(who)
	case id == "all" || id == "@_all":
		f.write("@all")
	case strings.HasPrefix(id, "ou_") || strings.HasPrefix(id, "cli_"):
		f.mention(Person{ID: id, Name: name, Bot: strings.HasPrefix(id, "cli_")})
	default:
		f.write("@" + cmp.Or(name, id))
	}
}

func (f *flattener) code(language, code string) {
	longest, run := 2, 0
	for _, c := range code {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	f.endLine()
	f.write(fence + strings.TrimPrefix(language, "plain_text") + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence + "\n")
}

// markdown writes Feishu's Markdown, in which mentions are tags and images are keys.
func (f *flattener) markdown(text string) {
	fenced := false
	for line := range strings.Lines(text) {
		fence := strings.HasPrefix(strings.TrimSpace(line), "```")
		if fenced = fenced != fence; fenced || fence {
			f.write(line)
			continue
		}
		for piece := range strings.SplitAfterSeq(line, "</at>") {
			before, tag, found := strings.Cut(piece, "<at ")
			attribute, name, closed := strings.Cut(tag, ">")
			if !found || !closed || !strings.HasSuffix(name, "</at>") {
				f.withImages(piece)
				continue
			}
			f.withImages(before)
			_, id, _ := strings.Cut(attribute, "=")
			id, _, _ = strings.Cut(id, " ")
			f.at(strings.Trim(id, `"'`), strings.TrimSuffix(name, "</at>"))
		}
	}
}

func (f *flattener) withImages(text string) {
	for piece := range strings.SplitAfterSeq(text, ")") {
		before, image, found := strings.Cut(piece, "![")
		_, key, linked := strings.Cut(image, "](")
		if !found || !linked || !strings.HasPrefix(key, "img_") || !strings.HasSuffix(key, ")") {
			f.words(piece)
			continue
		}
		f.words(before)
		f.image(strings.TrimSuffix(key, ")"))
	}
}
