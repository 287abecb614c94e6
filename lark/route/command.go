package route

import (
	"slices"
	"strings"
	"unicode"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/store/config"
)

// Passthrough lists the commands that are typed into a bot's CLI as they are.
func Passthrough(bot config.Bot) []string {
	return append([]string{
		"/compact", "/model", "/clear", "/plugin", "/usage", "/context", "/cost", "/mcp", "/diff",
		"/code-review", "/security-review", "/review", "/btw", "/new", "/effort", "/fast", "/goal",
	}, bot.Passthrough...)
}

// OpensTopic reports whether a message begins with /t, whoever it is for.
func OpensTopic(m lark.Message) bool {
	return parse(Event{Message: m, Body: m.Body("")}, Facts{}).opensTopic
}

// CommandOf returns the name of the command that a message holds, whoever sent it, or "".
func CommandOf(m lark.Message, f Facts) string {
	return parse(Event{Message: m, Body: m.Body("")}, f).rule.Name
}

// utterance is what a message asks for, whoever sent it and wherever.
type utterance struct {
	Decision
	rule       Rule
	opensTopic bool
}

func parse(e Event, f Facts) utterance {
	said := utterance{Decision: Decision{Verdict: Prompt, Text: e.Body.Text}}
	// With several addressees, each needs to see who else was asked.
	if leading := e.Body.Leading; len(leading) == 1 && f.isSelf(leading[0]) && e.Body.Words != "" {
		said.Text = e.Body.Words
	}
	words := e.Body.Words
	if e.Type != "text" && e.Type != "post" || !looksLikeCommand(words) {
		return said
	}
	if f.Self.Name != "" {
		words = strings.TrimSuffix(words, " @"+f.Self.Name)
	}
	name, rest := firstWord(words)
	if name == "/t" || name == "/topic" {
		if said.opensTopic, said.Text, words = true, rest, rest; rest == "" {
			said.Verdict, said.Why = Refuse, texts.TopicNeedsText
		}
		name, rest = firstWord(words)
	}
	oneLine := !strings.Contains(words, "\n")
	rule, argument, known := f.command(name, rest)
	switch {
	case known && (oneLine || rule.Multiline):
		said.rule, said.Decision = rule, Decision{Verdict: Run, Rule: rule.Name, Text: argument}
	case !known && oneLine && slices.Contains(Passthrough(f.Bot), name):
		said.Decision = Decision{Verdict: Pass, Text: strings.TrimSpace(name + " " + rest)}
	}
	return said
}

// command prefers a rule of two words, such as "/oncall bind".
func (f Facts) command(name, rest string) (rule Rule, argument string, known bool) {
	if !strings.HasPrefix(name, "/") { // after /t; it must not find a button
		return Rule{}, "", false
	}
	second, after := firstWord(rest)
	if rule, known = f.Rules[name+" "+second]; known {
		return rule, after, true
	}
	rule, known = f.Rules[name]
	return rule, rest, known
}

// looksLikeCommand is false for text that only talks about commands: a list of them, or one with a <placeholder>.
func looksLikeCommand(words string) bool {
	first, later, _ := strings.Cut(words, "\n")
	for line := range strings.Lines(later) {
		if strings.HasPrefix(strings.TrimSpace(line), "/") {
			return false
		}
	}
	for _, opened := range strings.Split(first, "<")[1:] {
		if inside, _, closed := strings.Cut(opened, ">"); closed && inside != "" && inside == strings.TrimSpace(inside) {
			return false
		}
	}
	return strings.HasPrefix(first, "/")
}

func firstWord(text string) (lower, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		end = len(text)
	}
	return strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
}
