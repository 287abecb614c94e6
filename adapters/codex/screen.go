package codex

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// pointer begins the input box, the echo of a prompt and a menu's chosen option alike.
const pointer = "›"

// Look implements adapters.Conn.
func (c *conn) Look(screen terminal.Screen, _ time.Time) adapters.Look {
	rows := terminal.TrimBlank(screen.Lines)
	if len(rows) == 0 {
		return adapters.Look{}
	}
	if strings.Contains(screen.Title, "Action Required") && !hasFooter(rows) || isKeyHint(rows[len(rows)-1]) || isPager(rows) {
		return c.blocked(rows)
	}
	top, end, found := inputBox(rows)
	if !found || strings.TrimSpace(strings.Join(terminal.TrimBlank(withoutRules(rows[end:])), "")) == "? for shortcuts" {
		return adapters.Look{} // the box is drawn, without its status line, before it works
	}
	look := adapters.Look{State: adapters.Ready, Output: output(rows[:top])}
	look.Draft = strings.TrimSpace(strings.TrimPrefix(strings.Join(screen.Solid[top:end], "\n"), pointer))
	look.Folded = adapters.IsFold(look.Draft, "[Pasted Content ")
	switch first, _ := utf8.DecodeRuneInString(screen.Title); {
	case first >= '⠀' && first <= '⣿' || adapters.Shows(rows[end:], "esc to interrupt"):
		look.State, look.Retry = adapters.Working, retryIn(rows[:top])
		look.Joins = c.steer != nil && !planning(rows[end:]) // where a question could open, and take the key for an answer
	case inSideThread(rows):
		asked := max(0, adapters.LastRow(rows[:top], adapters.Starting(pointer)))
		return adapters.Look{State: adapters.Blocked, Dialog: adapters.UnknownDialog(slices.Concat(rows[asked:top], rows[len(rows)-1:]))}
	default:
		c.noteRefusal(rows[:top])
		look.Tasks = c.terminals.read(rows[:top], c.Position)
		look.Jobs = len(look.Tasks) > 0
	}
	c.joins = look.Joins
	return look
}

// inSideThread reports the throw-away conversation that /btw opens, where a message of the topic must not go.
func inSideThread(rows []string) bool {
	return len(rows) > 0 && strings.Contains(rows[len(rows)-1], " from main thread")
}

// refusal finds a hook's reason that ends the conversation, and the token in the echo right above it.
func refusal(rows []string) (token, reason string, found bool) {
	begins := func(row string) bool { return row != "" && row[0] != ' ' && !isRule(row) }
	last := adapters.LastRow(rows, begins)
	if last < 0 || rows[last] != "• Blocked by hook" && rows[last] != "• Hook stopped" {
		return "", "", false
	}
	echo := rows[max(0, adapters.LastRow(rows[:last], begins)):last]
	tokens := regexp.MustCompile(bridge.TokenPrefix+`[a-z2-7]+`).FindAllString(strings.Join(echo, "\n"), -1)
	if len(tokens) == 0 || strings.HasPrefix(echo[0], "•") {
		return "", "", false
	}
	var lines []string
	for _, row := range rows[last+1:] {
		if adapters.Starting("  └", "    ")(row) {
			lines = append(lines, strings.TrimLeft(row, " └"))
		}
	}
	return tokens[len(tokens)-1], strings.Join(lines, "\n"), true
}

func hasFooter(rows []string) bool { return strings.Contains(rows[len(rows)-1], "for agents") }

// isPager reports the viewer in which /diff opens.
func isPager(rows []string) bool {
	return len(rows) > 1 && strings.HasPrefix(rows[len(rows)-1], " q close") && strings.Contains(rows[len(rows)-2], "to scroll")
}

// isKeyHint matches the last row of every dialog, such as "enter select · esc back".
func isKeyHint(row string) bool {
	row = " " + strings.ToLower(row)
	return slices.ContainsFunc([]string{
		" enter to ", " enter select", " enter confirm", " enter continue", " esc close", " enter/esc ", " esc back",
	}, func(hint string) bool { return strings.Contains(row, hint) })
}

// inputBox finds the box's rows. It lies between two rules or, where the
// terminal tells its colours, on a tint, with a blank row before the footer.
func inputBox(rows []string) (top, end int, found bool) {
	top = adapters.LastRow(rows, func(row string) bool { return row != "" && row[0] != ' ' && !isRule(row) })
	if top < 0 || !strings.HasPrefix(rows[top], pointer) {
		return 0, 0, false
	}
	end = slices.IndexFunc(rows[top:], isRule)
	if end < 0 {
		end = adapters.LastRow(rows[top:], func(row string) bool { return row == "" })
	}
	return top, top + end, end > 0
}

func isRule(row string) bool { return strings.HasPrefix(row, "────") }

func withoutRules(rows []string) []string { return slices.DeleteFunc(slices.Clone(rows), isRule) }

// output is the agent's text since the last prompt, without the blocks that report tools and progress.
func output(rows []string) string {
	start := adapters.LastRow(rows, adapters.Starting(pointer, "  >_ OpenAI Codex"))
	if start >= 0 && !strings.HasPrefix(rows[start], pointer) {
		return ""
	}
	rows = slices.DeleteFunc(slices.Clone(rows[max(start, 0):]), adapters.Starting("  Worked for "))
	return adapters.Speech(rows, "•", func(block []string) bool {
		return strings.Contains(block[0], "esc to interrupt") || adapters.Starting("• Running ", "• Ran ")(block[0]) ||
			slices.ContainsFunc(block, adapters.Starting("  └", "  ↳"))
	})
}
