package scripted

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/google/uuid"

	"botmux/terminal"
)

const (
	keyEnter     = "\r"
	keyNewline   = "\n"
	keyEscape    = "\x1b"
	keyCtrlC     = "\x03"
	keyCtrlU     = "\x15"
	keyBackspace = "\x7f"
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
)

// readKeys returns when the terminal closes or the user leaves.
func (c *cli) readKeys() {
	input := bufio.NewReader(os.Stdin)
	for {
		c.draw()
		var key string
		var err error
		c.unlocked(func() { key, err = nextKey(input) })
		if err != nil || !c.take(key) {
			return
		}
	}
}

// nextKey returns one character, one escape sequence, or a whole paste with its opening marker.
func nextKey(input *bufio.Reader) (string, error) {
	first, _, err := input.ReadRune()
	key := string(first)
	if err != nil || key != keyEscape || input.Buffered() == 0 {
		return key, err
	}
	if next, _ := input.Peek(1); next[0] == '\r' { // Alt+Enter
		_, err = input.Discard(1)
		return keyNewline, err
	} else if next[0] != '[' {
		return key, nil
	}
	for len(key) < 3 || key[len(key)-1] < '@' {
		b, err := input.ReadByte()
		if err != nil {
			return "", err
		}
		key += string(b)
	}
	for pasting := key == terminal.PasteStart; pasting && !strings.HasSuffix(key, terminal.PasteEnd); {
		more, err := input.ReadString('~')
		if err != nil {
			return "", err
		}
		key += more
	}
	return strings.TrimSuffix(key, terminal.PasteEnd), nil
}

// take acts on a key, and reports whether to go on.
func (c *cli) take(key string) bool {
	pasted, isPaste := strings.CutPrefix(key, terminal.PasteStart)
	switch {
	case c.dialog != nil:
		c.dialog.take(key) // a paste is lost, and Enter takes the first choice
		if c.dialog.closed {
			c.dialog = nil
		}
	case isPaste:
		c.pause("slow-paste")
		if len([]rune(pasted)) > 800 || strings.Count(pasted, "\n") > 2 {
			pasted = "<pasted_content>" + pasted + "</pasted_content>"
		}
		c.draft, c.pasted = c.draft+pasted, true
	case key == keyEnter && c.pasted && c.faults["swallow-enter"] != "":
		c.pasted = false
	case key == keyEnter && strings.HasSuffix(c.draft, `\`):
		c.draft = strings.TrimSuffix(c.draft, `\`) + "\n"
	case key == keyEnter:
		text := strings.TrimSpace(c.draft)
		c.draft = ""
		return c.submit(text)
	case (key == keyEscape || key == keyCtrlC) && c.cancel != nil:
		c.cancel()
	case key == keyEscape:
		c.callOff()
	case key == keyCtrlC:
		c.draft = ""
	case key == keyUp && len(c.queue) > 0:
		for _, queued := range c.queue {
			c.record(object{"type": "queue-operation", "operation": "popAll", "content": queued})
		}
		c.draft, c.queue = strings.TrimSpace(strings.Join(append(c.queue, c.draft), "\n")), nil
	case key == keyCtrlU && c.draft != "":
		c.draft = c.draft[:min(strings.LastIndexByte(c.draft, '\n')+1, len(c.draft)-1)]
	case key == keyBackspace && c.draft != "":
		runes := []rune(c.draft)
		c.draft = string(runes[:len(runes)-1])
	case key == keyNewline || key[0] >= ' ' && key != keyBackspace:
		c.draft += key
	}
	return true
}

func (c *cli) submit(text string) bool {
	switch {
	case text == "" || c.faults["deaf"] != "":
	case c.faults["refuse"] != "" && strings.Contains(text, c.faults["refuse"]):
		c.refuse(text)
	case c.cancel != nil:
		c.queue = append(c.queue, text)
		c.record(object{"type": "queue-operation", "operation": "enqueue", "content": text})
		c.hook(context.Background(), "UserPromptSubmit", object{"prompt": text})
	case text == "/exit":
		return false
	case strings.HasPrefix(text, "/"):
		c.command(text)
	default:
		c.begin([]string{text}, "typed")
	}
	return true
}

// refuse puts the prompt back, as after a hook of the user's that exits with 2. Only an idle CLI records why.
func (c *cli) refuse(prompt string) {
	const reason = "the hook does not like it"
	if c.draft = prompt; c.cancel != nil {
		return
	}
	notice := "UserPromptSubmit operation blocked by hook:\n" + reason + "\n\nOriginal prompt: " + prompt
	c.print("∷ " + notice)
	c.record(object{
		"type": "system", "subtype": "informational", "content": notice,
		"promptSubmitEnding": object{"ending": object{"kind": "blocked_by_hook", "reason": reason}},
	})
}

func (c *cli) command(line string) {
	c.print(promptMark + line)
	printed := ""
	switch name, argument, _ := strings.Cut(line, " "); name {
	case "/clear":
		c.lines = []string{banner}
		_ = c.switchTo(uuid.NewString(), false)
	case "/resume":
		if err := c.switchTo(argument, true); err != nil {
			printed = err.Error()
		}
	case "/compact":
		c.history = nil
		c.record(object{"type": "system", "subtype": "compact_boundary"})
	case "/cost":
		c.open(fmt.Sprintf("Total cost: $0.00 for %d messages", len(c.history)), promptMark+"Close")
		return
	case "/model":
		if c.modelName = argument; argument == "" || argument == "?" {
			c.open("Select a model", "❯ 1. mock", "  2. mock-large")
			return
		}
	default:
		c.print("  Unknown command: " + name)
		return
	}
	c.record(object{"type": "system", "subtype": "local_command", "content": "<local-command-stdout>" + printed + "</local-command-stdout>"})
}
