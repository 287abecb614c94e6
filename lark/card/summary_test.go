package card

import (
	"strings"
	"testing"
)

func TestANotificationShowsAnAnswersWordsWithoutItsMarks(t *testing.T) {
	for markdown, want := range map[string]string{
		"## Result\nAll **12** tests\nin `auth_test.go` pass": "Result All 12 tests in auth_test.go pass",
		"- see [the log](https://example.com/a)\n- 2 * 3":     "see the log 2 * 3",
		"Run:\n```sh\nrm *.o **/x\n```":                       "Run: rm *.o **/x",
		"Use List<T>, says <https://example.com>":             "Use List<T>, says https://example.com",
		strings.Repeat("长", 500):                              strings.Repeat("长", maxSummary-1) + "…",
	} {
		if got := (Reply{Markdown: markdown}).Pages()[0].Card.Summary; got != want {
			t.Errorf("%q is summed up as %q, want %q", markdown, got, want)
		}
	}
}
