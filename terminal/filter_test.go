package terminal_test

import (
	"html"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"botmux/terminal"
)

func TestFilterKeepsWordsAndDropsDecoration(t *testing.T) {
	for name, c := range map[string]struct{ kept, dropped []string }{
		"spinner":     {[]string{"Claude Code v2", "\nLet me check.\n", "\n$ python3"}, []string{"Undulating", "esc to interrupt", "▐", "─", "●"}},
		"ruled-input": {[]string{"Answer to: hello one"}, []string{"Ask Codex", "for shortcuts", "─"}},
		"frames":      {[]string{"\ntool-ok\n", "\nThe tool has finished."}, []string{"│", "╭", "▄", "Type your message", "no sandbox"}},
		"dialog":      {[]string{"touch made-7130382.txt", "❯ 1. Yes", "4. No"}, []string{"─"}},
	} {
		screen, err := os.ReadFile("testdata/" + name + ".screen")
		must(t, err)
		text := terminal.Filter(strings.Split(string(screen), "\n"))
		for _, words := range c.kept {
			if !strings.Contains(text, words) {
				t.Errorf("%s lost %q:\n%s", name, words, text)
			}
		}
		for _, decoration := range append(c.dropped, "\n\n\n") {
			if strings.Contains(text, decoration) {
				t.Errorf("%s kept %q:\n%s", name, decoration, text)
			}
		}
	}
}

// Whatever a screen shows, its Markdown renders as the same words and nothing else.
func FuzzFilter(f *testing.F) {
	for _, screen := range []string{
		"# title\n===\n- item\n1. one\n2) two\n    code\n> quote\n+ more",
		"*a* _b_ `c` ~~d~~ [e](f) ![g](h) <at id=all> &amp; \\",
		"a | b\n:-- | --\nc | d\n```\n---",
		"──────────\n──────────\n❯ draft\n──────────\n\x1b[2mhint\x1b[38;2m\x1b]8;;x\x1b\\\x1b",
	} {
		f.Add(screen)
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	paragraph, tag := strings.NewReplacer("<p>", "", "</p>", ""), regexp.MustCompile("<.*>")
	words := func(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsSpace), " ") }
	f.Fuzz(func(t *testing.T, screen string) {
		lines, _ := terminal.Unstyle(strings.Split(screen, "\n"))
		text := terminal.Filter(lines)
		var page strings.Builder
		must(t, markdown.Convert([]byte(terminal.Markdown(text)), &page))
		shown := paragraph.Replace(page.String())
		if tag.MatchString(shown) || words(html.UnescapeString(shown)) != words(text) {
			t.Errorf("%q renders as %q", text, shown)
		}
	})
}
