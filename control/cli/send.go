package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/term"

	"botmux/lark/card"
	"botmux/lark/feature/agent"
	"botmux/session"
)

type sendCommand struct {
	inSession
	Words       []string `arg:"" name:"text" optional:"" help:"The message, in Markdown; by default stdin."`
	ContentFile string   `help:"Read the message from this file." placeholder:"PATH"`
	Image       []string `aliases:"images" sep:"none" help:"An image, shown at ![alt](img:N) or else at the end. Repeatable." placeholder:"PATH"`
	File        []string `aliases:"files" sep:"none" help:"A file, sent as a message of its own. Repeatable." placeholder:"PATH"`
	Mention     []string `sep:"none" help:"Mention someone, in place of @Name or else at the end. Repeatable." placeholder:"OPEN_ID[:Name]"`
	MentionBack bool     `help:"Mention the sender of the message being answered."`
	NoMention   bool     `help:"Mention nobody."`
	Card        bool     `xor:"form" help:"Send a card, even for plain text."`
	Text        bool     `xor:"form" help:"Send plain text, even if it looks like Markdown."`
	Quote       string   `xor:"quote" help:"Outside a topic, quote this message." placeholder:"MESSAGE_ID"`
	NoQuote     bool     `xor:"quote" help:"Outside a topic, quote nothing."`
	TopLevel    bool     `help:"Post to the chat, outside the topic."`
	ChatID      string   `help:"Post to another chat." placeholder:"CHAT_ID"`
}

// shieldText keeps a message such as "- one" from being read as a flag. No flag's name has a space in it.
func shieldText(args []string) []string {
	if args[0] != "send" && args[0] != "trigger" {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \n") {
			args[i] = "\n" + arg
		}
	}
	return args
}

func (c sendCommand) Run(ctx context.Context, app *App) error {
	if err := errors.Join(app.refuseInWorkflow("send"), c.checkMentions(app)); err != nil {
		return err
	}
	request, err := c.request(app)
	if err != nil {
		return err
	}
	request.Caller = c.caller(app)
	result, err := agent.Send.Persist(ctx, app.Client(), request)
	if err != nil {
		return err
	}
	if result.Pending {
		app.Warnf("Feishu has not taken it yet. botmux will deliver it: do not send it again.")
	} else {
		app.Warnf("Delivered. Do not send it again, or repeat it in your answer.")
	}
	app.printJSONLine(result)
	return nil
}

func (c sendCommand) checkMentions(app *App) error {
	chosen := len(c.Mention) > 0 || c.MentionBack
	switch {
	case chosen && c.NoMention:
		return Exit(2, errors.New("--no-mention cannot go with --mention or --mention-back"))
	case !chosen && !c.NoMention && !c.TopLevel && app.Home.IsOn("BOTMUX_REQUIRE_MENTION_DECISION"):
		return Exit(2, errors.New("nothing was sent: choose one of --mention, --mention-back and --no-mention"))
	}
	return nil
}

func (c sendCommand) request(app *App) (r agent.SendRequest, err error) {
	r = agent.SendRequest{
		ID: uuid.NewString(), MentionBack: c.MentionBack, NoMention: c.NoMention,
		Quote: c.Quote, NoQuote: c.NoQuote, TopLevel: c.TopLevel, Chat: c.ChatID,
	}
	if c.ChatID != "" && !strings.HasPrefix(c.ChatID, "oc_") {
		return r, fmt.Errorf("--chat-id %q is not a chat's id (oc_…)", c.ChatID)
	}
	if c.Card {
		r.Form = agent.FormCard
	} else if c.Text {
		r.Form = agent.FormText
	}
	for _, mention := range c.Mention {
		id, name, _ := strings.Cut(mention, ":")
		r.Mentions = append(r.Mentions, card.Person{OpenID: id, Name: name})
	}
	if r.Images, err = sendable(app, c.Image); err != nil {
		return r, err
	}
	if r.Files, err = sendable(app, c.File); err != nil {
		return r, err
	}
	if app.inSandbox() || app.afar() {
		if err := r.AsBytes(); err != nil {
			return r, err
		}
	}
	r.Text, err = c.content(app)
	return r, err
}

// sendable checks the paths with the caller's own rights, and makes them absolute for the daemon.
func sendable(app *App, paths []string) (absolute []string, err error) {
	for _, path := range paths {
		if path, err = app.absolute(path); err != nil {
			return nil, err
		}
		if err := agent.CheckFile(path); err != nil {
			return nil, err
		}
		absolute = append(absolute, path)
	}
	return absolute, nil
}

func (c sendCommand) content(app *App) (string, error) {
	source := app.Stdin
	switch file, isFile := source.(*os.File); {
	case c.ContentFile != "":
		file, err := os.Open(app.Home.ReadPath(c.ContentFile))
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	case len(c.Words) > 0:
		source = strings.NewReader(strings.Join(c.Words, " "))
	case source == nil || isFile && term.IsTerminal(int(file.Fd())):
		return "", nil
	}
	text, err := io.ReadAll(io.LimitReader(source, session.MaxText+1))
	if len(text) > session.MaxText {
		return "", fmt.Errorf("the text is over the limit of %d KB; send it with --file", session.MaxText>>10)
	}
	return strings.Trim(string(text), "\n"), err
}
