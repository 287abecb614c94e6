package demo

import (
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// node is an HTML element for the page to build. A child is a *node or a
// string, so that no markup ever reaches the browser.
type node struct {
	Tag      string `json:"tag"`
	Class    string `json:"class,omitempty"`
	Href     string `json:"href,omitempty"`
	Start    string `json:"start,omitempty"` // of a numbered list
	Children []any  `json:"children,omitempty"`
}

// markdownProse reads Markdown as a card does. nameOf gives the name behind an open_id.
func markdownProse(markdown string, nameOf func(openID string) string) []any {
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser()
	})
	reader := goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify),
	).Parser()
	w := proseWriter{source: []byte(markdown), nameOf: nameOf}
	return w.children(reader.Parse(text.NewReader(w.source)))
}

type proseWriter struct {
	source []byte
	nameOf func(string) string
}

// children also pairs up <font> and </font>, which the parser leaves as siblings.
func (w proseWriter) children(parent ast.Node) []any {
	open := []*node{{}}
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		top := open[len(open)-1]
		raw, ok := child.(*ast.RawHTML)
		if !ok {
			top.Children = append(top.Children, w.convert(child)...)
			continue
		}
		tag := string(raw.Segments.Value(w.source))
		_, value, _ := strings.Cut(tag, "=")
		value = strings.Trim(value, `'"> `)
		switch {
		case strings.HasPrefix(tag, "<font ") && slices.Contains([]string{"grey", "red", "green", "blue", "orange"}, value):
			font := &node{Tag: "span", Class: "tone " + value}
			top.Children, open = append(top.Children, font), append(open, font)
		case tag == "</font>":
			open = open[:max(1, len(open)-1)]
		case strings.HasPrefix(tag, "<at "):
			top.Children = append(top.Children, mention(w.nameOf(value)))
		case strings.HasPrefix(tag, "<br"):
			top.Children = append(top.Children, &node{Tag: "br"})
		case tag != "</at>":
			top.Children = append(top.Children, tag)
		}
	}
	return open[0].Children
}

func (w proseWriter) convert(n ast.Node) []any {
	switch n := n.(type) {
	case *ast.Text:
		words := string(n.Value(w.source))
		if !n.IsRaw() {
			words = html.UnescapeString(string(util.UnescapePunctuations([]byte(words))))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			return []any{words, &node{Tag: "br"}}
		}
		return []any{words}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return []any{&node{Tag: "pre", Children: []any{string(n.Lines().Value(w.source))}}}
	case *ast.List:
		if n.IsOrdered() {
			return []any{&node{Tag: "ol", Start: strconv.Itoa(n.Start), Children: w.children(n)}}
		}
	case *ast.AutoLink:
		return link(string(n.URL(w.source)), []any{string(n.Label(w.source))})
	case *ast.Link:
		return link(html.UnescapeString(string(n.Destination)), w.children(n))
	}
	if tag := tagOf(n); tag != "" {
		return []any{&node{Tag: tag, Children: w.children(n)}}
	}
	return w.children(n)
}

func tagOf(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Heading:
		return "h" + strconv.Itoa(n.Level)
	case *ast.Emphasis:
		return []string{"em", "strong"}[n.Level-1]
	case *extast.TableCell:
		if n.Parent().Kind() == extast.KindTableHeader {
			return "th"
		}
		return "td"
	}
	return map[ast.NodeKind]string{
		ast.KindParagraph: "p", ast.KindBlockquote: "blockquote", ast.KindList: "ul", ast.KindListItem: "li", ast.KindThematicBreak: "hr",
		ast.KindCodeSpan: "code", extast.KindStrikethrough: "del",
		extast.KindTable: "table", extast.KindTableHeader: "tr", extast.KindTableRow: "tr",
	}[n.Kind()]
}

func link(href string, label []any) []any {
	if !strings.HasPrefix(href, "http://") && !strings.HasPrefix(href, "https://") {
		return label
	}
	return []any{&node{Tag: "a", Href: href, Children: label}}
}

func mention(name string) *node {
	return &node{Tag: "span", Class: "mention", Children: []any{"@" + name}}
}

// plainProse is text as it is, with its links and the mentions of names marked.
func plainProse(words string, names []string) []any {
	var prose []any
	start := 0
	for i := 0; i < len(words); i++ {
		rest := words[i:]
		var marked []any
		length := 0
		if n := slices.IndexFunc(names, func(name string) bool { return rest[0] == '@' && strings.HasPrefix(rest[1:], name) }); n >= 0 {
			marked, length = []any{mention(names[n])}, 1+len(names[n])
		} else if strings.HasPrefix(rest, "http://") || strings.HasPrefix(rest, "https://") {
			if length = strings.IndexFunc(rest, func(r rune) bool { return r <= ' ' || r > '~' }); length < 0 {
				length = len(rest)
			}
			marked = link(rest[:length], []any{rest[:length]})
		}
		if marked != nil {
			prose = append(append(prose, words[start:i]), marked...)
			start, i = i+length, i+length-1
		}
	}
	return append(prose, words[start:])
}
