package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"botmux/lark/feature/alerts"
	"botmux/session"
)

// timedOut is the exit status that timeout(1) has for the same thing.
const timedOut = 124

type triggerCommand struct {
	Words   []string      `arg:"" optional:"" name:"prompt" help:"What the agent is to do; by default, or with -, standard input."`
	Bot     string        `placeholder:"BOT" help:"The bot, by name or app id; by default the first."`
	Chat    string        `placeholder:"oc_…" help:"The chat in which the topic opens."`
	Session string        `placeholder:"ID" help:"Continue this session's topic instead."`
	Key     string        `placeholder:"KEY" help:"A repeat with the same key, within 7 days, starts nothing."`
	Wait    bool          `help:"Print the answer, and exit with 1 unless the turn ended well."`
	Timeout time.Duration `placeholder:"10m" help:"Stop waiting after this long, and exit with 124. The turn goes on."`
	Title   string        `placeholder:"TEXT" help:"The topic's title; by default the prompt's beginning."`
	Dir     string        `placeholder:"DIR" help:"Where the session works; by default where the chat's sessions do."`
	Mention []string      `placeholder:"WHO" help:"An e-mail address, mobile number or open_id that the answer mentions."`
	Guest   bool          `help:"Run it confined, for a prompt that holds somebody else's words."`
	JSON    bool          `help:"Print JSON."`
}

func (c triggerCommand) Run(ctx context.Context, app *App) error {
	request, err := c.request(ctx, app)
	if err != nil {
		return err
	}
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	d, err := alerts.Trigger.Persist(ctx, app.Client(), request)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Exit(timedOut, fmt.Errorf("no answer within %v; the turn goes on in its topic", c.Timeout))
	case err != nil:
		return err
	case c.JSON:
		err = app.PrintJSON(d)
	case c.Wait && d.Answer != "":
		app.Printf("%s", d.Answer)
	case c.Wait || d.State == alerts.Failed && !d.Duplicate:
	case d.Duplicate:
		app.Printf("This key was used before, so nothing new was started. Session: %s", d.Session)
	case d.Session == "":
		app.Printf("Stored. Feishu has not answered yet; the topic opens once it does.")
	default:
		app.Printf("Started. Session: %s", d.Session)
	}
	if (d.State == alerts.Failed || d.State == alerts.Stopped) && (c.Wait || d.Session == "") {
		return errors.New(cmp.Or(d.Note, "the turn has "+string(d.State)))
	}
	return err
}

func (c triggerCommand) request(ctx context.Context, app *App) (r alerts.Prompt, err error) {
	r = alerts.Prompt{
		Prompt: strings.Join(c.Words, " "), Bot: c.Bot, Chat: c.Chat, Title: c.Title, Mention: c.Mention, Guest: c.Guest,
		Key: c.Key, Request: rand.Text(), Wait: c.Wait,
	}
	if err := app.refuseInWorkflow("trigger"); err != nil {
		return r, err
	}
	if c.Chat == "" && c.Session == "" {
		return r, errors.New("name the chat with --chat, or a topic to continue with --session")
	}
	if r.Prompt == "" || r.Prompt == "-" {
		if r.Prompt, err = app.piped(session.MaxText + 1); err != nil {
			return r, err
		}
	}
	if r.Dir, err = app.workDir(c.Dir); err != nil || c.Session == "" {
		return r, err
	}
	sessions, err := app.sessions(ctx, true)
	if err != nil {
		return r, err
	}
	chosen, err := onlyMatch(sessions, strings.TrimSpace(c.Session), hasIDPrefix)
	if r.Session = chosen.ID; err == nil && c.Wait && chosen.ID == app.Home.Env["BOTMUX_SESSION_ID"] {
		err = errors.New("a session cannot wait for its own next turn; leave out --wait")
	}
	return r, err
}

// piped reads up to limit bytes of standard input, unless that is a person.
func (app *App) piped(limit int64) (string, error) {
	if file, isFile := app.Stdin.(*os.File); app.Stdin == nil || isFile && term.IsTerminal(int(file.Fd())) {
		return "", nil
	}
	text, err := io.ReadAll(io.LimitReader(app.Stdin, limit))
	return string(text), err
}
