package sim

import (
	"regexp"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var (
	markdownParser = sync.OnceValue(func() parser.Parser {
		return goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	})
	cardMention = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<at\s+(?:id|ids|email|user_id)=["']?([^\s"'>]*)`)
	})
)

// markdownFacts is what the platform acts on in Markdown. Code hides it all.
type markdownFacts struct {
	tables                  int
	images, links, mentions []string
}

func scanMarkdown(markdown string) markdownFacts {
	var facts markdownFacts
	source := []byte(markdown)
	scanTags := func(segments *text.Segments) {
		for _, at := range cardMention().FindAllSubmatch(segments.Value(source), -1) {
			facts.mentions = append(facts.mentions, string(at[1]))
		}
	}
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		switch n := node.(type) {
		case *extast.Table:
			facts.tables++
		case *ast.Image:
			facts.images = append(facts.images, string(n.Destination))
		case *ast.Link:
			facts.links = append(facts.links, string(n.Destination))
		case *ast.RawHTML:
			scanTags(n.Segments)
		case *ast.HTMLBlock:
			scanTags(n.Lines())
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			visit(child)
		}
	}
	visit(markdownParser().Parse(text.NewReader(source)))
	return facts
}
