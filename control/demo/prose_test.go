package demo

import (
	"html"
	"strings"
	"testing"
)

// markup writes prose as HTML, which is easier to compare.
func markup(prose []any) string {
	var out strings.Builder
	for _, child := range prose {
		switch child := child.(type) {
		case string:
			out.WriteString(html.EscapeString(child))
		case *node:
			out.WriteString("<" + strings.TrimSpace(child.Tag+" "+child.Class+child.Href) + ">" + markup(child.Children) + "</>")
		}
	}
	return out.String()
}

func TestMarkdownBecomesNodesAndNeverMarkup(t *testing.T) {
	for source, want := range map[string]string{
		"**a** `b &#60;` &#60;c&#62;":                 "<p><strong>a</> <code>b &amp;#60;</> &lt;c&gt;</>",
		"```go\n<at id=x>\n```":                       "<pre>&lt;at id=x&gt;\n</>",
		"|a|\n|-|\n|1|":                               "<table><tr><th>a</></><tr><td>1</></></>",
		"<font color='grey'>a *b*</font> c":           "<p><span tone grey>a <em>b</></> c</>",
		"<at id=ou_1></at> hi":                        "<p><span mention>@name of ou_1</> hi</>",
		"<script>\nalert(1)\n</script>":               "<p>&lt;script&gt;<br></>alert(1)<br></>&lt;/script&gt;</>",
		"[a](javascript:alert(1)) [b](https://x.io/)": "<p>a <a https://x.io/>b</></>",
	} {
		if got := markup(markdownProse(source, func(id string) string { return "name of " + id })); got != want {
			t.Errorf("%q\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestPlainTextKeepsItsMarksAndGainsLinks(t *testing.T) {
	got := markup(plainProse("@Coder **看** http://a.io/b。@Nobody", []string{"Coder"}))
	if want := "<span mention>@Coder</> **看** <a http://a.io/b>http://a.io/b</>。@Nobody"; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzProseLinksOnlyToTheWeb(f *testing.F) {
	f.Add("[a](javascript:x) <b@c.io> www.a.io <font color=red>**x</font>** http://")
	f.Fuzz(func(t *testing.T, source string) {
		var check func([]any)
		check = func(prose []any) {
			for _, child := range prose {
				if n, ok := child.(*node); ok {
					if n.Href != "" && !strings.HasPrefix(n.Href, "http") {
						t.Errorf("links to %q", n.Href)
					}
					check(n.Children)
				}
			}
		}
		check(markdownProse(source, strings.ToUpper))
		check(plainProse(source, []string{"a"}))
	})
}
