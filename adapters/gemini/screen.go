package gemini

import (
	"os"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/terminal"
)

const (
	// loadPatience is how long a transcript may be missing before we go on without it.
	loadPatience = 45 * time.Second
	// drawPatience is how long Gemini may look idle while it draws a long prompt.
	drawPatience = 45 * time.Second
)

// Look implements adapters.Conn.
func (c *conn) Look(screen terminal.Screen, now time.Time) adapters.Look {
	box, found := inputBox(screen.Lines)
	if !found {
		if rows := dialogRows(screen.Lines); rows != nil {
			return adapters.Look{State: adapters.Blocked, Dialog: c.dialog(rows), Auto: startupKeys(rows)}
		}
		return adapters.Look{}
	}
	if strings.HasPrefix(screen.Title, "✋") || !c.hasLoaded(now) {
		return adapters.Look{}
	}
	c.yolo = box.yolo
	above := screen.Lines[:box.top]
	since := above[max(0, adapters.LastRow(above, adapters.Starting(" > ", "Tips for getting started"))):]
	look := adapters.Look{
		State:  adapters.Ready,
		Draft:  box.draft,
		Folded: adapters.IsFold(box.draft, "[Pasted Text: "),

		Background: now.Sub(c.asked) < drawPatience,
	}
	if c.source.shown = showsSource(above); c.source.shown {
		look.Output = c.source.read(withoutStatus(since), screen.Width)
	} else {
		look.Output = adapters.Speech(withoutStatus(since), "✦", nil)
	}
	look.Tasks = c.shells.read(c, above)
	look.Jobs = len(look.Tasks) > 0
	if adapters.Starting("✦", "⏲")(screen.Title) || adapters.Shows(above[max(0, len(above)-5):], "(esc to cancel") {
		look.State, look.Retry = adapters.Working, retryIn(above[max(0, len(above)-5):])
	}
	return look
}

// hasLoaded reports that the process has written to its transcript. The input box
// is drawn before that, and a prompt that gets ahead of a resume destroys the conversation.
func (c *conn) hasLoaded(now time.Time) bool {
	if !c.loaded {
		info, err := os.Stat(c.chats.locate(c.Conversation))
		c.loaded = c.instance.Adopted || err == nil && info.ModTime().After(c.instance.Started) ||
			now.Sub(c.instance.Started) > loadPatience
	}
	return c.loaded
}

// withoutStatus cuts off the hints and the queue that stand between the conversation and the input box.
func withoutStatus(rows []string) []string {
	if end := slices.IndexFunc(rows, func(row string) bool {
		return strings.HasSuffix(row, "? for shortcuts") || strings.HasPrefix(row, "  Queued (press")
	}); end >= 0 {
		return rows[:end]
	}
	return rows
}

type box struct {
	top   int
	draft string
	yolo  bool
}

// inputBox tells the box from the echo of a prompt, which looks the same, by
// what follows it: only the footer. In shell mode there is none to type into.
func inputBox(rows []string) (b box, found bool) {
	b.top = adapters.LastRow(rows, func(row string) bool { return adapters.Starting(" > ", " * ", " ! ")(row + " ") })
	if b.top < 1 || rows[b.top][1] == '!' {
		return box{}, false
	}
	end := b.top + 1
	for end < len(rows) && (rows[end] == "" || strings.HasPrefix(rows[end], "   ")) {
		end++
	}
	footer := rows[end:]
	if len(footer) > 0 && (strings.HasPrefix(footer[0], "▀") || strings.HasPrefix(footer[0], "─") && strings.HasPrefix(rows[b.top-1], "─")) {
		footer = footer[1:]
	}
	if slices.ContainsFunc(footer, func(row string) bool { return row != "" && row[0] != ' ' }) {
		return box{}, false
	}
	b.yolo = rows[b.top][1] == '*'
	b.draft = strings.TrimSpace(strings.Join(rows[b.top:end], "\n")[2:])
	if b.draft == "Type your message or @path/to/file" {
		b.draft = ""
	}
	return b, true
}

// dialogRows returns the inside of the frame with which the screen ends, or nil.
func dialogRows(rows []string) (inside []string) {
	const below = 3 // rows of hints
	rows = terminal.TrimBlank(rows)
	corner := func(glyph string) int { return adapters.LastRow(rows, adapters.Starting(glyph, " "+glyph)) }
	top, bottom := corner("╭"), corner("╰")
	if bottom <= top || bottom < len(rows)-1-below {
		return nil
	}
	for _, row := range rows[top+1 : bottom] {
		row = strings.TrimRight(strings.TrimPrefix(strings.TrimLeft(row, " "), "│"), "│ ")
		inside = append(inside, strings.TrimPrefix(row, " "))
	}
	return inside
}
