package card

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"botmux/adapters"
	"botmux/session"
)

func permission(language, detail string) adapters.Dialog {
	return adapters.Dialog{Kind: adapters.Permission, Language: language, Detail: detail}
}

// plainTexts returns a card's wrapping text, which leaves out its Markdown and so its code blocks.
func plainTexts(c Card) (nodes []plainText) {
	rewrite(c.Body, func(e Element) Element {
		if e.Tag == "div" {
			nodes = append(nodes, e.Text)
		}
		return e
	})
	return nodes
}

func TestACommandIsWrappingTextExactlyAsItWouldRun(t *testing.T) {
	for command, want := range map[string]string{
		"echo **a** [b](http://c) `d` <b>&#60;\n  && rm -f x": "echo **a** [b](http://c) `d` <b>&#60;\n  && rm -f x",
		"echo \x1b]0;; rm -f x\a \u202egpj.sh":                "echo ‹U+001B›]0;; rm -f x‹U+0007› ‹U+202E›gpj.sh",
	} {
		got := plainTexts(someSession().Request(session.Request{Dialog: permission("bash", command)}))
		if diff := cmp.Diff([]plainText{{Tag: "plain_text", Content: want}}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestACommandTooLongForOneCardWrapsOnEveryPageAndLosesNothing(t *testing.T) {
	for _, unit := range []string{"echo harmless\n", "汉", `"`, "\u2028x"} {
		dialog := permission("bash", strings.Repeat(unit, 20_000)+"rm -f x")
		all, needed := Overflow(dialog)
		var shown strings.Builder
		for _, page := range all.Pages() {
			if shown.WriteString(plainTexts(page.Card)[0].Content); page.Card.Size() > MaxSize {
				t.Errorf("%q: a page of %d bytes", unit, page.Card.Size())
			}
		}
		if size := someSession().Request(session.Request{Dialog: dialog}).Size(); !needed || shown.String() != dialog.Detail || size > MaxSize {
			t.Errorf("%q: %d of %d bytes are shown, and the request weighs %d", unit, shown.Len(), len(dialog.Detail), size)
		}
	}
}

func TestADiffShowsItsFileAndLineNumbers(t *testing.T) {
	for diff, want := range map[string]string{
		"--- a.go\n+++ a.go\n@@ -8,3 +8,4 @@\n one\n-two\n+2\n+2b\n three\n@@ -40 +41 @@\n-x\n+y\n": "📄 a.go\n_8 _ one\n_9 - two\n_9 + 2\n10 + 2b\n11 _ three\n⋯\n40 - x\n41 + y",
		"--- /dev/null\n+++ new\n@@ -0,0 +1 @@\n+a\n--- old\n+++ /dev/null\n@@ -1 +0,0 @@\n-b":      "📄 new\n1 + a\n📄 old → /dev/null\n1 - b",
		"--- a\n+++ a\n@@ -1 +1 @@\n--- looks like\n+++ a name\n\\ No newline":                      "📄 a\n1 - -- looks like\n1 + ++ a name\n\\ No newline",
		"--- a\n+++ a\n@@\n--- b\n+++ b": "📄 a\n@@\n--- b\n+++ b",
	} {
		if got := strings.ReplaceAll(numbered(diff), "\u2007", "_"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestADiffIsColouredUnlessThatTakesTooManyElements(t *testing.T) {
	colours := func(diff string) (all []Color) {
		for _, node := range plainTexts(someSession().Request(session.Request{Dialog: permission("diff", diff)})) {
			all = append(all, node.Color)
		}
		return all
	}
	if diff := cmp.Diff([]Color{"", Red, Green, ""}, colours("--- a\n+++ a\n@@ -9,3 +9,4 @@\n - a list\n-b\n+c\n+d\n e")); diff != "" {
		t.Error(diff)
	}
	if got := colours("@@ -1,200 +1,200 @@\n" + strings.Repeat("-a\n+b\n", 200)); len(got) != 1 {
		t.Errorf("%d elements", len(got))
	}
}

func TestADiffWhoseStylingIsRefusedCanStillBeReadAndAllowed(t *testing.T) {
	styled := someSession().Request(session.Request{Dialog: permission("diff", "--- a\n+++ a\n@@ -1 +1 @@\n-b\n+c")})
	got := styled.Unformatted()
	want := []plainText{{Tag: "plain_text", Content: "📄 a\n1 - b\n1 + c"}}
	if !cmp.Equal(plainTexts(got), want) || strings.Contains(got.JSON(), "background_style") || !got.Interactive() {
		t.Errorf("got %s", got.JSON())
	}
}
