package card

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The buttons of /resume's list say where that command was sent. ActionAdopt, with ArgPID, adopts a CLI there.
const (
	ActionAdopt = "adopt_process"
	ArgPID      = "pid"
	ArgCommand  = "command"
	ArgChat     = "chat"
	ArgRoot     = "root"
	ArgThread   = "thread"
	ArgIn       = "in"
)

// ListKey names the card of that list in the outbox.
func ListKey(app, command string) string { return "resume:" + app + ":" + command }

// Row is a text with a button at its right.
func Row(text Element, button Button) Element {
	return Element{Tag: "column_set", FlexMode: "none", Columns: []Element{
		{Tag: "column", Width: "weighted", Weight: 1, Elements: []Element{text}},
		{Tag: "column", Width: "auto", Elements: []Element{button.element()}},
	}}
}

// Entry is an item of a list: its title, and below it those of the facts that are not empty. All are plain text.
func Entry(title string, facts ...string) Element {
	const maxFacts = 160
	facts = slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return fact == "" })
	return trusted("**" + Escape(Line(title, maxLabel)) + "**\n" + grey(Escape(Line(strings.Join(facts, " · "), maxFacts))))
}

// When is how a list shows a time. It has the year only if that is not this one.
func When(t time.Time, zone *time.Location) string {
	if t = t.In(cmp.Or(zone, time.UTC)); t.Year() != time.Now().In(t.Location()).Year() {
		return t.Format(time.DateOnly)
	}
	return t.Format("01-02 15:04")
}

// Path is how a list shows a directory. A long one loses its start, which says least.
func Path(dir, home string) string {
	const longest = 60
	if rest, inHome := strings.CutPrefix(dir+"/", home+"/"); inHome && home != "" {
		dir = strings.TrimSuffix("~/"+rest, "/")
	}
	if letters := []rune(dir); len(letters) > longest {
		return "…" + string(letters[len(letters)-longest:])
	}
	return dir
}

// Unquoted takes off a pair of quotes that stands around all of text.
func Unquoted(text string) string {
	for _, pair := range []string{`""`, "''", "“”", "‘’", "「」", "＂＂", "``"} {
		marks := strings.Split(pair, "")
		if rest, opened := strings.CutPrefix(text, marks[0]); opened {
			if inside, closed := strings.CutSuffix(rest, marks[1]); closed && !strings.Contains(inside, marks[1]) {
				return strings.TrimSpace(inside)
			}
		}
	}
	return text
}
