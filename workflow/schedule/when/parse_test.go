package when_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unicode/utf8"

	"botmux/assets/texts"
	"botmux/workflow/schedule/when"
)

// at reads "2006-01-02 15:04" in a zone.
func at(tb testing.TB, zoneName, wall string) time.Time {
	tb.Helper()
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		tb.Fatal(err)
	}
	t, err := time.ParseInLocation("2006-01-02 15:04", wall, zone)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

func wednesday(tb testing.TB) time.Time {
	tb.Helper()
	return at(tb, "Asia/Shanghai", "2027-03-10 10:00")
}

func rows(tb testing.TB, name string) (rows [][]string) {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.SplitSeq(string(data), "\n") {
		if line != "" && !strings.HasPrefix(line, "#") {
			rows = append(rows, strings.Split(strings.ReplaceAll(line, `\n`, "\n"), "\t"))
		}
	}
	return rows
}

func causeOf(err error) string {
	if refusal, ok := errors.AsType[*when.Error](err); ok {
		return string(refusal.Cause)
	}
	return fmt.Sprint(err)
}

func brief(rule when.Rule) string {
	switch rule.Kind {
	case when.Once:
		return when.Format(rule.At)
	case when.Interval:
		return fmt.Sprint(rule.Minutes, "m")
	default:
		return rule.Expr
	}
}

func TestPhrasesGiveTheirFirstTwoRunsAndPrompt(t *testing.T) {
	now, table := wednesday(t), rows(t, "phrases.tsv")[1:]
	if len(table) != 115 {
		t.Fatalf("read %d rows, want 115", len(table))
	}
	for _, row := range table {
		rule, prompt, err := when.Parse(row[0], now)
		got := []string{"error", "-", "-", causeOf(err)}
		if err == nil {
			got[0], got[3] = string(rule.Kind), prompt
			for i, run := range rule.Runs(rule.Next(now), 2) {
				got[1+i] = run.Format(time.RFC3339)
			}
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", row[1:]) {
			t.Errorf("%q\n got %q\nwant %q", row[0], got, row[1:])
		}
	}
}

func TestEverydayPhrasesAreReadOrRefusedButNeverGuessed(t *testing.T) {
	now := wednesday(t)
	for _, row := range rows(t, "more-phrases.tsv") {
		rule, prompt, err := when.Parse(row[0], now)
		got := brief(rule) + "\t" + prompt
		if err != nil {
			got = causeOf(err)
		}
		if want := strings.Join(row[1:], "\t"); got != want {
			t.Errorf("%s: got %q, want %q (%v)", row[0], got, want, err)
		}
	}
}

func TestRefusalNamesTheCauseAndAnExampleThatWorks(t *testing.T) {
	now := wednesday(t)
	for _, row := range rows(t, "more-phrases.tsv") {
		_, _, err := when.Parse(row[0], now)
		if err == nil {
			continue
		}
		for lang, lead := range map[texts.Lang]string{texts.Zh: "例如：", texts.En: "For example: "} {
			why, example, _ := strings.Cut(texts.Of(err).In(lang), lead)
			if _, _, bad := when.Parse(example, now); bad != nil || strings.Contains(why, causeOf(err)) || strings.Contains(why, "%!") {
				t.Errorf("%s is refused with %q, whose example gives %v", row[0], texts.Of(err).In(lang), bad)
			}
		}
	}
}

func TestRuleAloneLeavesNothingOver(t *testing.T) {
	now := wednesday(t)
	if rule, err := when.ParseRule(" 每天9点 ", now); err != nil || rule.Expr != "0 9 * * *" {
		t.Errorf("got %+v, %v", rule, err)
	}
	if _, err := when.ParseRule("每天9点 不下雨的话", now); causeOf(err) != "no-schedule" || !strings.Contains(err.Error(), "不下雨的话") {
		t.Errorf("got %v, want a refusal that names the rest", err)
	}
}

func TestTonightIsInDoubtJustAfterMidnight(t *testing.T) {
	now := at(t, "Asia/Shanghai", "2027-03-10 00:30")
	if _, _, err := when.Parse("今晚2点 x", now); causeOf(err) != "bad-date" {
		t.Errorf("got %v", err)
	}
	if rule, _, err := when.Parse("周二晚上2点 x", now); err != nil || brief(rule) != "2027-03-10 02:00" {
		t.Errorf("the night of the day before: got %s, %v", brief(rule), err)
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range append(rows(f, "phrases.tsv"), rows(f, "more-phrases.tsv")...) {
		f.Add(row[0])
	}
	now := at(f, "America/New_York", "2027-03-13 10:00")
	f.Fuzz(func(t *testing.T, text string) {
		rule, prompt, err := when.Parse(text, now)
		if err != nil {
			if _, ok := errors.AsType[*when.Error](err); !ok {
				t.Fatalf("refused without a cause: %v", err)
			}
			return
		}
		if strings.TrimSpace(prompt) == "" || !strings.Contains(text, prompt) || utf8.ValidString(text) && !utf8.ValidString(prompt) {
			t.Fatalf("the prompt %q is not a part of the text", prompt)
		}
		last := now
		for _, run := range rule.Runs(rule.Next(now), 3) {
			if !run.After(last) {
				t.Fatalf("%+v runs at %s after %s", rule, run, last)
			}
			last = run
		}
		if last.Equal(now) {
			t.Fatalf("%+v never runs", rule)
		}
		if words := rule.Describe(now.Location()); words.Zh == "" || strings.Contains(words.Zh+words.En, "%!") {
			t.Fatalf("%+v is described as %q", rule, words.Zh)
		}
	})
}
