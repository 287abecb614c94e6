package card

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const (
	maxSummary = 60
	// summarySource is how much Markdown is parsed for that many characters.
	summarySource = 512
)

// summary is the first words of markdown without its marks, which a notification would show as they are.
func summary(markdown string) string {
	source := []byte(Head(markdown, summarySource))
	var words strings.Builder
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		if node.Type() == ast.TypeBlock {
			words.WriteByte(' ')
		}
		switch node := node.(type) {
		case *ast.Text:
			words.Write(node.Value(source))
			if node.SoftLineBreak() || node.HardLineBreak() {
				words.WriteByte(' ')
			}
		case *ast.AutoLink:
			words.Write(node.Label(source))
		case *ast.RawHTML:
			words.Write(node.Segments.Value(source))
		case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
			words.Write(node.Lines().Value(source))
		}
		return ast.WalkContinue, nil
	})
	return Line(words.String(), maxSummary)
}
