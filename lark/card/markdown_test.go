package card

import (
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func TestSafe(t *testing.T) {
	table := "| a |\n|---|\n| 1 |\n\n"
	for name, c := range map[string]struct{ in, want string }{
		"ordinary Markdown":      {"**a** [b](https://example.com) `<c>`\n\n> d\n\n- e", "**a** [b](https://example.com) `<c>`\n\n> d\n\n- e"},
		"a mention":              {"<at id=all></at>", "&#60;at id=all>&#60;/at>"},
		"an escaped tag":         {`\<b> \\<b>`, `&#60;b> \\&#60;b>`},
		"a mention in code":      {"`<at id=all>` `<atom>`", "`<\u200bat id=all>` `<atom>`"},
		"an image":               {"![x](https://example.com/a.png)", "!&#91;x](https://example.com/a.png)"},
		"a local link":           {"[log](/var/log)", "[log&#93;(/var/log)"},
		"a local reference":      {"[log]\n\n[log]: /var/log", "[log]\n\n[log&#93;: /var/log"},
		"an autolink":            {"<https://example.com/a_b>", "[https://example.com/a&#95;b](https://example.com/a_b)"},
		"headings":               {"# a\n### b\n###### c", "#### a\n##### b\n###### c"},
		"an open fence":          {"a\n```go\nif a < b {", "a\n\n```go\nif a < b {\n```"},
		"a fence in a list":      {"1. a\n   ```sh\n   ls\n     x\n   ```\n2. b", "1. a\n\n```sh\nls\n  x\n```\n2. b"},
		"a fence in a fence":     {"~~~\n```\n~~~", "````\n```\n````"},
		"a fence inside HTML":    {"<div>\n```\n<b>\n```", "&#60;div>\n\n```\n<b>\n```"},
		"code in endless quotes": {strings.Repeat(">", 99) + " `<b>`", strings.Repeat(">", 99) + " `&#60;b>`"},
		"a fourth table":         {strings.Repeat(table, 4), strings.Repeat(table, 3) + "```\n| a |\n|---|\n| 1 |\n```"},
	} {
		if got := Safe(c.in); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestEmbedsAreLiveOnlyOutsideCode(t *testing.T) {
	embeds := Embeds{Images: []string{"img_a"}, People: []Person{{"ou_1", "Claude"}, {"ou_2", "Claude分身"}, {"all", "all"}}}
	got := embeds.safe("@Claude分身 @Claude请看 @Claudette @all `@Claude` ![a](img:0) ![b](img:1)")
	want := "<at id=ou_2></at> <at id=ou_1></at>请看 @Claudette all `@Claude` ![a](img_a) !&#91;b&#93;(img:1)"
	if got != want {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestEscapeShowsTextAsItIs(t *testing.T) {
	for _, in := range []string{"# *a* _b_ [c](d) <at id=all> `e` &amp; \\", "- a\n    b\n> c\n===", "~~a~~ | :DONE:"} {
		var rendered strings.Builder
		if err := goldmark.Convert([]byte(Escape(in)), &rendered); err != nil {
			t.Fatal(err)
		}
		if got := html.UnescapeString(rendered.String()); got != "<p>"+in+"</p>\n" {
			t.Errorf("%q is shown as %q", in, got)
		}
	}
}

func TestSplitCutsBetweenBlocksAndReopensWhatItMustCut(t *testing.T) {
	for name, c := range map[string]struct{ in, prefix, suffix string }{
		"paragraphs": {strings.Repeat("begin one\ntwo end\n\n", 100), "begin", "end"},
		"a list":     {strings.Repeat("- begin\n  end\n", 100), "- begin", "end"},
		"a fence":    {"```go\n" + strings.Repeat("begin()\n\nend()\n", 100) + "```", "```go\n", "\n```"},
		"a table":    {"| h |\n|---|\n" + strings.Repeat("| row |\n", 100), "| h |\n|---|\n| row |", "| row |"},
		"one line":   {strings.Repeat("汉", 1000), "汉", "汉"},
		"words":      {strings.Repeat("word ", 1000), "word", "word "},
	} {
		parts := Embeds{}.split(c.in, 200)
		if len(parts) < 4 {
			t.Errorf("%s: %d parts", name, len(parts))
		}
		for _, p := range parts {
			if !strings.HasPrefix(p.safe, c.prefix) || !strings.HasSuffix(p.safe, c.suffix) {
				t.Errorf("%s: %q", name, p.safe)
			}
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"# a\n\n```go\nb < c\n```\n\n| a |\n|---|\n| `b` |", "- a\n\t```\n\tb\n> ```\n> <at id=all>", "![a](b) [c]: d\n<e>\\<",
		"`\n\n    <at id=all>\n~~~", strings.Repeat("<汉", 300),
	} {
		f.Add(seed, uint8(9))
	}
	f.Fuzz(func(t *testing.T, piece string, repeats uint8) {
		checkSplit(t, Head(strings.Repeat(piece, int(repeats)+1), 4*testPartSize))
	})
}

func TestSplitLosesNothingOfRandomMarkdown(t *testing.T) {
	pieces := []string{
		"\n", "\n", "\n\n", "\r\n", " ", "    ", "\t", "`", "```", "~~~", "- ", "1. ", "> ", "# ", "#", "|a|\n|-|\n", "===",
		"<at id=all>", "<", "at ", "![", "](", "\\", "word", "汉字", "\"", "<https://example.com>",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var in strings.Builder
		for range random.IntN(800) {
			in.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkSplit(t, in.String())
	}
}

const testPartSize = 2 << 10

func checkSplit(t *testing.T, in string) {
	var sources strings.Builder
	for _, p := range (Embeds{}).split(in, testPartSize) {
		sources.WriteString(p.source)
		if weight := weigh(p.safe); weight > testPartSize {
			t.Errorf("a part weighs %d", weight)
		}
		if utf8.ValidString(in) && !utf8.ValidString(p.safe) {
			t.Errorf("a character was cut: %q", p.safe)
		}
		if lower := strings.ToLower(p.safe); strings.Contains(lower, "<at ") || strings.Contains(lower, "<at>") {
			t.Errorf("a live mention: %q", p.safe)
		}
	}
	if rest := missing(in, sources.String()); rest != "" {
		t.Errorf("lost from %q on", rest)
	}
}

// missing returns the rest of in from the first letter or digit that out lacks, in order.
func missing(in, out string) string {
	for i, r := range in {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			var found bool
			if _, out, found = strings.Cut(out, string(r)); !found {
				return in[i:]
			}
		}
	}
	return ""
}

func TestAFullParserFindsNothingLiveInSafeMarkdown(t *testing.T) {
	pieces := []string{"![a](b)", "[a](/b)", "<b>", "\n", "\n\n", "    ", "`", "```", "- ", "> ", "\\", "[a]: b", "[a]"}
	for _, a := range pieces {
		for _, b := range pieces {
			for _, c := range pieces {
				safe := Safe(a + b + c)
				_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(safe))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
					if kind := n.Kind(); entering && (kind == ast.KindImage || kind == ast.KindLink || kind == ast.KindRawHTML || kind == ast.KindHTMLBlock) {
						t.Errorf("%q became %q, which holds a %v", a+b+c, safe, kind)
					}
					return ast.WalkContinue, nil
				})
			}
		}
	}
}

func BenchmarkPages(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "Some **text** with `code`.\n\n", "tags": "<", "brackets": "![", "quotes": ">", "lists": "- ", "backticks": "`a``", "tables": "|a|\n|-|\n\n",
	} {
		for _, size := range []int{100 << 10, 1000 << 10} {
			reply := Reply{Markdown: strings.Repeat(unit, size/len(unit))}
			b.Run(fmt.Sprint(name, "/", size>>10, "KB"), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					reply.Pages()
				}
			})
		}
	}
}
