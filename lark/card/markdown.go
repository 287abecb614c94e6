package card

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const (
	maxTables  = 3 // in one card
	maxAltText = 200
	// Larger headings dwarf the text around them.
	topHeading, bottomHeading = 4, 6
)

// Embeds is what Markdown may really show, beyond its text. The zero value allows nothing.
type Embeds struct {
	Images []string // uploaded keys: ![alt](img:0) shows the first. An empty one shows nothing
	People []Person // @Name mentions them
}

// Person is someone to mention.
type Person struct {
	OpenID string `json:"open_id"`
	Name   string `json:"name"`
}

// Named returns those of People whose @Name is in markdown, outside code.
func (e Embeds) Named(markdown string) []Person {
	var safe strings.Builder
	for _, p := range e.split(markdown, MaxSize) {
		safe.WriteString(p.safe)
	}
	return e.mentionedIn(safe.String())
}

func (e Embeds) mentionedIn(safe string) []Person {
	return slices.DeleteFunc(slices.Clone(e.People), func(p Person) bool { return !strings.Contains(safe, at(p.OpenID)) })
}

// IsPlain reports whether text reads the same whether or not it is taken as Markdown.
func IsPlain(text string) bool {
	for line := range strings.Lines(text) {
		marker, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if marker != "" && strings.Trim(marker, "#>-*+") == "" || strings.HasPrefix(marker, "|") {
			return false
		}
	}
	return !slices.ContainsFunc([]string{"`", "**", "~~", "]("}, func(mark string) bool { return strings.Contains(text, mark) })
}

// Safe returns markdown in a form that Feishu accepts and that notifies nobody.
// Tags, images and links that are not HTTP are shown as they were written.
func Safe(markdown string) string { return Embeds{}.safe(fenceExtraTables(Printable(markdown))) }

// fenceExtraTables turns the tables that are too many for one card into code.
func fenceExtraTables(markdown string) string {
	if strings.Count(markdown, "|") <= maxTables { // spares most texts a parse
		return markdown
	}
	var out strings.Builder
	done := 0
	for _, r := range parse(markdown).extraTables() {
		out.WriteString(markdown[done:r.start])
		writeBlock(&out, Fence("", markdown[r.start:r.stop]))
		done = r.stop
	}
	return out.String() + markdown[done:]
}

func (e Embeds) safe(source string) string {
	var out strings.Builder
	done := 0
	for _, r := range parse(source).regions {
		if r.kind == table || r.start < done {
			continue
		}
		e.writeProse(&out, source[done:r.start])
		written := source[r.start:r.stop]
		switch {
		case r.kind == heading:
			out.WriteString(strings.Repeat("#", min(topHeading+max(len(written)-2, 0), bottomHeading)))
		case r.kind == fenced && r.ownLine:
			writeBlock(&out, Fence(r.language, r.code))
		default:
			out.WriteString(Disarm(written))
		}
		done = r.stop
	}
	e.writeProse(&out, source[done:])
	return strings.Trim(out.String(), "\n")
}

// writeBlock sets a fence at column 0 after a blank line, which is where Feishu looks for one.
func writeBlock(out *strings.Builder, block string) {
	if !strings.HasSuffix(out.String(), "\n\n") {
		out.WriteString("\n")
	}
	out.WriteString(block + "\n")
}

func (e Embeds) writeProse(out *strings.Builder, prose string) {
	for prose != "" {
		special := strings.IndexAny(prose, `\<!]@`)
		if special < 0 {
			out.WriteString(prose)
			return
		}
		out.WriteString(prose[:special])
		shown, used := e.replace(prose[special:])
		out.WriteString(shown)
		prose = prose[special+used:]
	}
}

// replace returns what stands for the first used bytes of rest.
func (e Embeds) replace(rest string) (shown string, used int) {
	switch {
	case strings.HasPrefix(rest, `\\`):
		return `\\`, 2
	case strings.HasPrefix(rest, `\<`), strings.HasPrefix(rest, `\]`), strings.HasPrefix(rest, `\!`):
		return "&#" + strconv.Itoa(int(rest[1])) + ";", 2
	case rest[0] == '<':
		if end := strings.IndexAny(rest[1:], "<> \t\n[]()`") + 1; isHTTP(rest[1:]) && rest[end] == '>' {
			return "[" + Escape(rest[1:end]) + "](" + rest[1:end] + ")", end + 1
		}
		return "&#60;", 1
	case strings.HasPrefix(rest, "!["):
		if alt, key, used := e.image(rest); used > 0 {
			return "![" + Escape(alt) + "](" + key + ")", used
		}
		return "!&#91;", 2
	case strings.HasPrefix(rest, "]("), strings.HasPrefix(rest, "]:"):
		if !isHTTP(strings.TrimLeft(rest[2:], " ")) {
			return "&#93;", 1
		}
	case rest[0] == '@':
		if person, found := e.person(rest[1:]); found {
			return at(person.OpenID), 1 + len(person.Name)
		}
	}
	return rest[:1], 1
}

func isHTTP(url string) bool {
	return strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
}

// image reads the ![alt](img:N) that rest starts with, if it does.
func (e Embeds) image(rest string) (alt, key string, used int) {
	alt, _, _ = strings.Cut(Head(rest[2:], maxAltText), "]")
	for i, key := range e.Images {
		if marker := "![" + alt + imageTarget(i); key != "" && strings.HasPrefix(rest, marker) {
			return alt, key, len(marker)
		}
	}
	return "", "", 0
}

func imageTarget(index int) string { return "](img:" + strconv.Itoa(index) + ")" }

// person finds the longest name that rest starts with, as a whole word.
func (e Embeds) person(rest string) (best Person, found bool) {
	for _, person := range e.People {
		after, matches := strings.CutPrefix(rest, person.Name)
		if matches && len(person.Name) > len(best.Name) && !isWord(Head(after, 1)) {
			best, found = person, true
		}
	}
	return best, found
}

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
