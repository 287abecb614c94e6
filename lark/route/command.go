package route

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/store/config"
)

// Passthrough lists the commands that are typed into a bot's CLI as they are: those for whoever may talk, and the operators'.
// The built-in ones that can change the CLI's saved settings or discard the conversation are always the operators'.
func Passthrough(bot config.Bot) (open, operators []string) {
	open = []string{"/compact", "/context", "/code-review", "/security-review", "/review", "/btw", "/goal"}
	operators = []string{"/fast", "/plugin", "/mcp", "/clear", "/new"}
	for _, name := range bot.Passthrough {
		switch {
		case slices.Contains(open, name) || slices.Contains(operators, name):
		case bot.PassthroughForAll:
			open = append(open, name)
		default:
			operators = append(operators, name)
		}
	}
	return open, operators
}

// OpensTopic reports whether a message begins with /t, whoever it is for.
func OpensTopic(m lark.Message) bool {
	return parse(Event{Message: m, Body: m.Body("")}, Facts{}).opensTopic
}

// CommandOf returns the name of the command that a message holds, whoever sent it, or "".
func CommandOf(m lark.Message, f Facts) string {
	if said := parse(Event{Message: m, Body: m.Body("")}, f); said.Verdict == Run {
		return said.rule.Name
	}
	return ""
}

// parsed is what a message asks for, before rights and place are considered.
type parsed struct {
	Decision
	rule       Rule
	opensTopic bool
}

func parse(e Event, f Facts) parsed {
	said := parsed{Decision: Decision{Verdict: Prompt, Text: e.Body.Text}}
	// With several addressees, each needs to see who else was asked.
	if leading := e.Body.Leading; len(leading) == 1 && f.isSelf(leading[0]) && e.Body.Words != "" {
		said.Text = e.Body.Words
	}
	if e.Type != "text" && e.Type != "post" {
		return said
	}
	words := afterMentions(e.Body)
	if f.Self.Name != "" {
		words = trim(strings.TrimSuffix(words, " @"+f.Self.Name))
	}
	if name, rest := firstWord(words); (name == "/t" || name == "/topic") && !f.talksOfCommands(words, rest) {
		if said.opensTopic, said.Text, words = true, rest, rest; rest == "" {
			said.Verdict, said.Why = Refuse, texts.TopicNeedsText
		}
	}
	name, rest := firstWord(words)
	rule, argument, known := f.command(name, rest)
	refuse := func(why texts.Text) { said.Decision = Decision{Verdict: Refuse, Why: why} }
	switch meant := f.runOn(name); {
	case !known && meant != "":
		refuse(texts.CommandRunsOn.With(meant))
	case !known || f.talksOfCommands(words, argument):
	case !rule.Multiline && strings.ContainsAny(words, lineBreaks):
		refuse(texts.CommandTakesOneLine.With(rule.Name))
	case !rule.Multiline && placeholderAt(argument) > 0:
		refuse(texts.CommandHasPlaceholder.With(rule.Name))
	case rule.passes:
		said.rule, said.Decision = rule, Decision{Verdict: Pass, Text: strings.TrimSpace(rule.Name + " " + argument)}
	default:
		said.rule, said.Decision = rule, Decision{Verdict: Run, Rule: rule.Name, Text: argument}
	}
	return said
}

const lineBreaks = "\n\r\u0085\u2028\u2029"

// afterMentions is Body.Words, also when something invisible stands before a mention.
func afterMentions(body lark.Body) string {
	words := trim(body.Words)
	for _, who := range body.Mentions {
		if rest, leads := strings.CutPrefix(words, "@"+who.Name); leads && who.Name != "" {
			words = trim(rest)
		}
	}
	return words
}

// command prefers a rule of two words, such as "/oncall bind", and one of ours to one of the CLI's.
func (f Facts) command(name, rest string) (rule Rule, argument string, known bool) {
	if !strings.HasPrefix(name, "/") { // it must not find a button
		return Rule{}, "", false
	}
	second, after := firstWord(rest)
	second = strings.NewReplacer("—", "--", "–", "--").Replace(second) // a phone makes one dash of two
	if rule, known = f.Rules[name+" "+second]; known {
		return rule, after, true
	}
	if rule, known = f.Rules[name]; known {
		return rule, rest, true
	}
	open, operators := Passthrough(f.Bot)
	if slices.Contains(open, name) {
		return Rule{Name: name, Right: Talk, passes: true}, rest, true
	}
	return Rule{Name: name, Right: Operate, passes: true}, rest, slices.Contains(operators, name)
}

func (f Facts) knows(name string) bool {
	_, _, known := f.command(name, "")
	return known || name == "/t" || name == "/topic"
}

// runOn returns the command in a word that lacks a space after it, as in /cd~/shop, /btw这是什么 and /status。
// It returns "" for what may be a path or another command: /repo/a.go, /status.html, /new-feature.
func (f Facts) runOn(word string) string {
	if !strings.HasPrefix(word, "/") {
		return ""
	}
	tail := strings.TrimLeft(word[1:], "abcdefghijklmnopqrstuvwxyz-")
	name := strings.TrimSuffix(word, tail)
	first, _ := utf8.DecodeRuneInString(tail)
	onlyMarks := strings.Trim(tail, ".,:;!?") == ""
	if tail != "" && f.knows(name) && (onlyMarks || first == '~' || first > unicode.MaxASCII && !strings.Contains(tail, "/")) {
		return name
	}
	return ""
}

// talksOfCommands is true of text that only quotes commands: a list of them, or one with a <placeholder> for its argument.
func (f Facts) talksOfCommands(words, argument string) bool {
	_, later, _ := strings.Cut(words, "\n")
	for line := range strings.Lines(later) {
		if name, _ := firstWord(trim(line)); f.knows(name) {
			return true
		}
	}
	return placeholderAt(argument) == 0
}

// placeholderAt returns where the first <placeholder> begins, or -1.
func placeholderAt(text string) int {
	at := 0
	for i, opened := range strings.Split(text, "<") {
		if inside, _, closed := strings.Cut(opened, ">"); i > 0 && closed && inside != "" && inside == strings.TrimSpace(inside) {
			return at - 1
		}
		at += len(opened) + 1
	}
	return -1
}

// firstWord spells that word as commands are spelt: in lower case, in plain letters, with nothing invisible.
func firstWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		end = len(text)
	}
	word = strings.Map(func(r rune) rune {
		if config.Invisible(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text[:end]))
	// A Chinese input method types 、 on the key of the slash.
	if first, size := utf8.DecodeRuneInString(word); strings.ContainsRune("、∕⁄", first) {
		word = "/" + word[size:]
	}
	return word, trim(text[end:])
}

// trim keeps a variation selector at the end, where it belongs to an emoji.
func trim(text string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || config.Invisible(r) }
	return strings.TrimRightFunc(strings.TrimLeftFunc(text, blank), func(r rune) bool { return blank(r) && !unicode.Is(unicode.Variation_Selector, r) })
}
