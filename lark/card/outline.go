package card

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A region is a stretch of Markdown source that is not ordinary prose.
type region struct {
	kind        regionKind
	start, stop int
	// For a fence: what it holds, and whether only spaces precede it on its line.
	language, code string
	ownLine        bool
}

type regionKind int

const (
	literal regionKind = iota // a code span, or a line of indented code
	fenced
	table
	heading // its opening hashes
)

// An outline is what escaping and splitting need to know about some Markdown.
type outline struct {
	regions []region // by start; only a table has others inside it
	breaks  []int    // where the top-level blocks and their list items start
}

// blockParser knows no HTML, links or emphasis. We escape the first two, so it finds the structure that Feishu will see.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(shallow{parser.NewListParser()}, 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1)),
	)
})

// maxNesting bounds quotes and lists, whose cost in goldmark is the square of their depth.
const maxNesting = 64

var tooDeep = parser.NewContextKey()

// shallow opens no block below maxNesting, and notes that there was one.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if len(context.OpenedBlocks()) >= maxNesting {
		context.Set(tooDeep, true)
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, context)
}

func parse(source string) outline {
	context := parser.NewContext()
	document := blockParser().Parse(text.NewReader([]byte(source)), parser.WithContext(context))
	if context.Get(tooDeep) != nil {
		return outline{} // nothing is known to be code, so all of it is escaped
	}

	var o outline
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		parent := node.Parent()
		if node.Pos() >= 0 && (parent == document || node.Kind() == ast.KindListItem && parent.Parent() == document) {
			o.breaks = append(o.breaks, lineStart(source, node.Pos()))
		}
		o.regions = append(o.regions, regionsOf(node, source)...)
		return ast.WalkContinue, nil
	})
	return o
}

// extraTables returns the tables beyond those that one card may hold.
func (o outline) extraTables() []region {
	tables := slices.DeleteFunc(slices.Clone(o.regions), func(r region) bool { return r.kind != table })
	return tables[min(maxTables, len(tables)):]
}

func regionsOf(node ast.Node, source string) []region {
	var found []region
	switch node := node.(type) {
	case *ast.FencedCodeBlock:
		return []region{fenceRegion(node, source)}
	case *ast.CodeBlock:
		for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
			found = append(found, region{kind: literal, start: line.Start, stop: line.Stop})
		}
	case *ast.Text:
		if node.Parent().Kind() == ast.KindCodeSpan {
			return []region{{kind: literal, start: node.Segment.Start, stop: node.Segment.Stop}}
		}
	case *ast.Heading:
		if start := node.Pos(); start < len(source) && strings.HasPrefix(source[start:], strings.Repeat("#", node.Level)+" ") {
			return []region{{kind: heading, start: start, stop: start + node.Level}}
		}
	case *ast.Paragraph, *ast.TextBlock:
		return tableRegion(node.Lines(), source)
	}
	return found
}

func fenceRegion(node *ast.FencedCodeBlock, source string) region {
	position := min(node.Pos(), len(source)-1)
	fence := region{kind: fenced, start: lineStart(source, position), stop: lineEnd(source, position)}
	opener := strings.TrimSpace(source[fence.start:fence.stop])
	fence.ownLine = strings.HasPrefix(opener, "```") || strings.HasPrefix(opener, "~~~")

	var code strings.Builder
	for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
		code.WriteString(strings.Repeat(" ", line.Padding) + source[line.Start:line.Stop])
		fence.stop = line.Stop
	}
	fence.code = code.String()
	if node.Info != nil {
		fence.language, _, _ = strings.Cut(source[node.Info.Segment.Start:node.Info.Segment.Stop], " ")
	}
	// goldmark does not record the closing line.
	end := lineEnd(source, fence.stop)
	if closer := strings.Trim(source[fence.stop:end], "> \t\r\n"); len(closer) >= 3 && strings.Trim(closer, "`~") == "" {
		fence.stop = end
	}
	return fence
}

// tableRegion finds a table by its delimiter row. goldmark's extension would
// pad every row to the header's width, at a cost of rows times columns.
func tableRegion(lines *text.Segments, source string) []region {
	for i := 1; i < lines.Len(); i++ {
		row := source[lines.At(i).Start:lines.At(i).Stop]
		if strings.Contains(row, "-") && strings.Contains(row, "|") && strings.Trim(row, "|-: \t\r\n") == "" {
			last := lines.At(lines.Len() - 1)
			return []region{{kind: table, start: lineStart(source, lines.At(i-1).Start), stop: lineEnd(source, last.Start)}}
		}
	}
	return nil
}

func lineStart(source string, position int) int {
	return strings.LastIndexByte(source[:min(position, len(source))], '\n') + 1
}

// lineEnd returns the position after the line's newline.
func lineEnd(source string, position int) int {
	if i := strings.IndexByte(source[position:], '\n'); i >= 0 {
		return position + i + 1
	}
	return len(source)
}
