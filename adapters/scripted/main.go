package scripted

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/term"

	"botmux/adapters/mockmodel"
)

// cli is the whole program. One lock guards it; slow work lets go of it through unlocked.
type cli struct {
	sync.Mutex
	records
	view
	limits

	faults       map[string]string
	model        string
	instructions string
	// kept is what the conversation began with, which takes the place of instructions unless renews is set.
	kept   *string
	renews bool
	bypass bool
	guise  *Guise
	hooks  map[string]string // commands by event

	shells  shells
	queue   []string
	cancel  context.CancelFunc // of the running turn
	pasted  bool
	history []message
}

// Main runs the scripted CLI in this process's terminal.
func Main(args []string) int {
	c := &cli{faults: map[string]string{}, model: os.Getenv(ModelVar)}
	for fault := range strings.SplitSeq(os.Getenv(FaultsVar), ",") {
		name, value, _ := strings.Cut(fault, "=")
		c.faults[name] = cmp.Or(value, "on")
	}
	if status, err := strconv.Atoi(c.faults["exit"]); err == nil {
		fmt.Println("scripted: told to fail at start")
		return status
	}
	if err := c.run(args); err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}

func (c *cli) run(args []string) error {
	conversation, resume, err := c.configure(args)
	if err != nil {
		return err
	}
	if c.model == "" {
		model, err := mockmodel.Start(mockmodel.Options{Pace: 15 * time.Millisecond})
		if err != nil {
			return err
		}
		defer model.Close()
		c.model = model.URL
	}
	c.Lock()
	defer c.Unlock()
	if err := c.switchTo(conversation, resume); err != nil {
		return err
	}
	defer c.removeStatus()
	before, err := term.MakeRaw(0)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(0, before) }()
	fmt.Print("\x1b[?2004h\x1b[2J\x1b[H" + banner)
	defer fmt.Print("\x1b[?2004l\r\n")
	c.pause("slow-start")
	c.print(banner)
	if c.faults["dialog"] != "" {
		c.open("A new version is out.", "❯ Remind me later")
	}
	c.readKeys()
	return nil
}

func (c *cli) configure(args []string) (conversation string, resume bool, err error) {
	if os.Getenv(GuiseVar) != "" {
		return c.disguise(args)
	}
	flags := flag.NewFlagSet(ID, flag.ContinueOnError)
	fresh, old := flags.String("session-id", uuid.NewString(), ""), flags.String("resume", "", "")
	settings, prompt := flags.String("settings", "", ""), flags.String("append-system-prompt-file", "", "")
	flags.Func("system-prompt-snapshot", "", func(value string) error { c.renews = value == "off"; return nil })
	flags.BoolVar(&c.bypass, "dangerously-skip-permissions", false, "")
	flags.StringVar(&c.modelName, "model", "mock", "")
	flags.StringVar(&c.effort, "effort", "", "")
	for _, ignored := range []string{"permission-mode", "plugin-dir", "tools", "allowedTools", "disallowedTools"} {
		flags.String(ignored, "", "")
	}
	if err := flags.Parse(args); err != nil {
		return "", false, err
	}
	instructions, _ := os.ReadFile(*prompt)
	c.instructions, c.hooks = string(instructions), map[string]string{}
	var file struct {
		StatusLine struct{ Command string }
		Hooks      map[string][]struct{ Hooks []struct{ Command string } }
	}
	if content, err := os.ReadFile(*settings); err == nil && c.faults["no-hooks"] == "" && json.Unmarshal(content, &file) == nil {
		c.hooks[statusLine] = file.StatusLine.Command
		for event, entries := range file.Hooks {
			c.hooks[event] = entries[0].Hooks[0].Command
		}
	}
	return cmp.Or(*old, *fresh), *old != "", nil
}

func (c *cli) unlocked(work func()) {
	c.Unlock()
	defer c.Lock()
	work()
}

// pause takes the time that a fault names.
func (c *cli) pause(fault string) {
	if length, err := time.ParseDuration(c.faults[fault]); err == nil {
		c.unlocked(func() { time.Sleep(length) })
	}
}
