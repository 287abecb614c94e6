package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"botmux/lark/api"
	"botmux/lark/feature/alerts"
)

type webhookCommand struct {
	Add        webhookAdd        `cmd:"" help:"Add a webhook, and print its address."`
	List       webhookList       `cmd:"" aliases:"ls" help:"List the webhooks."`
	Edit       webhookEdit       `cmd:"" help:"Change a webhook. Its address stays."`
	Remove     webhookRemove     `cmd:"" aliases:"rm,delete,del" help:"Delete a webhook."`
	Rotate     webhookRotate     `cmd:"" help:"Give a webhook a new secret, and print its address. The old one stops at once."`
	Test       webhookTest       `cmd:"" help:"Send a webhook a sample event, or one from a file."`
	Deliveries webhookDeliveries `cmd:"" aliases:"log" help:"Show recent events, each with what came of it."`
}

// webhookFlags are nil unless they are given, so that edit leaves the others as they are.
type webhookFlags struct {
	Bot            *string  `placeholder:"BOT" help:"The bot, by name or app id; by default the first."`
	Chat           *string  `placeholder:"oc_…" help:"The chat in which topics open."`
	Prompt         *string  `placeholder:"TEXT" help:"What the agent is to do with each event; by default, investigate it."`
	Workflow       *string  `placeholder:"NAME" help:"Run this workflow in place of a turn."`
	Dir            *string  `placeholder:"DIR" help:"Where sessions work; by default where the chat's sessions do."`
	Mention        []string `placeholder:"WHO" help:"An e-mail address, mobile number or open_id that the answer mentions."`
	Filter         []string `sep:"none" placeholder:"FIELD=VALUE" help:"Drop the events that do not meet this. Also != =~ !~."`
	EveryEvent     *bool    `negatable:"" help:"Also take CI runs that did not fail, and edited comments."`
	GroupBy        *string  `placeholder:"FIELD" help:"Events with the same value here are one incident."`
	IDField        *string  `placeholder:"FIELD" help:"Events with the same value here are one delivery."`
	Header         []string `placeholder:"NAME" help:"Show the agent this header too."`
	Investigations *int     `placeholder:"N" help:"How many may start in 10 minutes; 5 by default."`
	AllowChat      []string `placeholder:"oc_…" help:"A further chat that an event may go to; * is any."`
	AllowSessions  *bool    `negatable:"" help:"Let the sender continue a topic, and wait for the answer."`
	Verify         *string  `placeholder:"HOW" help:"signature takes no token, token looks at no signature, any takes either."`
	Paused         *bool    `negatable:"" help:"Refuse all events."`
	JSON           bool     `help:"Print JSON."`
}

func override[T any](field, given *T) { *field = *cmp.Or(given, field) }

func (f webhookFlags) apply(app *App, s *alerts.Spec) (err error) {
	override(&s.Bot, f.Bot)
	override(&s.Chat, f.Chat)
	override(&s.Prompt, f.Prompt)
	override(&s.Workflow, f.Workflow)
	override(&s.EveryEvent, f.EveryEvent)
	override(&s.GroupBy, f.GroupBy)
	override(&s.IDField, f.IDField)
	override(&s.Investigations, f.Investigations)
	override(&s.AllowSessions, f.AllowSessions)
	override(&s.Paused, f.Paused)
	for field, given := range map[*[]string][]string{&s.Mention: f.Mention, &s.Filters: f.Filter, &s.Headers: f.Header, &s.AllowChats: f.AllowChat} {
		if given != nil {
			*field = given
		}
	}
	if f.Verify != nil {
		s.Verify = alerts.Verify(strings.TrimPrefix(strings.ToLower(*f.Verify), "any"))
	}
	if f.Investigations != nil && *f.Investigations < 1 {
		return errors.New("--investigations must be 1 or more; to take no events, use --paused")
	}
	if f.Dir != nil {
		s.Dir, err = app.workDir(*f.Dir)
	}
	return err
}

type webhookAdd struct {
	Name string `arg:"" help:"What to call it, such as alertmanager."`
	webhookFlags
}

func (c webhookAdd) Run(ctx context.Context, app *App) error {
	spec := alerts.Spec{Name: c.Name}
	if err := c.apply(app, &spec); err != nil {
		return err
	}
	address, err := changeWebhook(ctx, app, alerts.Add, spec)
	if err != nil {
		return err
	}
	return printAddress(app, address, c.JSON)
}

func changeWebhook[In, Out any](ctx context.Context, app *App, route api.Route[In, Out], in In) (out Out, err error) {
	if err := app.refuseInWorkflow("webhook"); err != nil {
		return out, err
	}
	return route.Call(ctx, app.Client(), in)
}

func printAddress(app *App, a alerts.Address, asJSON bool) error {
	inURL := strings.HasSuffix(a.URL, a.Secret)
	if asJSON {
		printed := map[string]string{"id": a.ID, "url": a.URL}
		if !inURL {
			printed["secret"] = a.Secret
		}
		return app.PrintJSON(printed)
	}
	app.Printf("%s", a.URL)
	if inURL {
		app.Warnf("The last part of this address is its secret, which is shown only now. Try it: botmux webhook test %s", a.ID)
	} else {
		app.Printf("Secret: %s", a.Secret)
	}
	if parsed, err := url.Parse(a.URL); err == nil && net.ParseIP(parsed.Hostname()).IsLoopback() {
		app.Warnf("Only this machine can reach it. For others, put BOTMUX_WEBHOOK_LISTEN=0.0.0.0:7891 in %s and restart.", app.Home.Path(".env"))
	}
	return nil
}

type webhookList struct {
	JSON bool `help:"Print JSON."`
}

func (c webhookList) Run(ctx context.Context, app *App) error {
	all, err := alerts.List.Call(ctx, app.Client(), api.None{})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return app.PrintJSON(all)
	case len(all) == 0:
		app.Printf("No webhooks. Add one with: botmux webhook add NAME --chat oc_…")
	}
	for _, h := range all {
		printWebhook(app, h)
	}
	return nil
}

func printWebhook(app *App, h alerts.Webhook) {
	app.Printf("%s  %s%s", h.ID, h.Name, map[bool]string{true: "  (paused)"}[h.Paused])
	app.Printf("  Bot %s in %s", h.BotName, strings.Trim(h.Chat+", "+strings.Join(h.AllowChats, ", "), ", "))
	for _, line := range [][2]string{
		{"Workflow", h.Workflow}, {"Prompt", strings.Join(strings.Fields(h.Prompt), " ")}, {"Directory", h.Dir},
		{"Filters", strings.Join(h.Filters, "  ")}, {"Grouped by", h.GroupBy}, {"Mentions", strings.Join(h.Mention, ", ")},
	} {
		if line[1] != "" {
			app.Printf("  %s: %s", line[0], line[1])
		}
	}
	if r := h.Refused; r.Count > 0 {
		app.Printf("  Refused since the start: %d, the last with status %d at %s", r.Count, r.Status, r.Last.Format(time.DateTime))
	}
}

type webhookRef struct {
	Webhook string `arg:"" help:"Its name or id."`
}

type webhookEdit struct {
	webhookRef
	Name *string `placeholder:"NAME" help:"A new name."`
	webhookFlags
}

func (c webhookEdit) Run(ctx context.Context, app *App) error {
	all, err := alerts.List.Call(ctx, app.Client(), api.None{})
	if err != nil {
		return err
	}
	change := alerts.Change{ID: c.Webhook} // if there is none, the daemon says so
	if i := slices.IndexFunc(all, func(h alerts.Webhook) bool { return h.Is(c.Webhook) }); i >= 0 {
		change.Spec = all[i].Spec
	}
	override(&change.Name, c.Name)
	if err := c.apply(app, &change.Spec); err != nil {
		return err
	}
	h, err := changeWebhook(ctx, app, alerts.Edit, change)
	if err == nil && c.JSON {
		return app.PrintJSON(h)
	} else if err == nil {
		printWebhook(app, h)
	}
	return err
}

type webhookRemove struct {
	webhookRef
	JSON bool `help:"Print JSON."`
}

func (c webhookRemove) Run(ctx context.Context, app *App) error {
	h, err := changeWebhook(ctx, app, alerts.Remove, alerts.Ref{ID: c.Webhook})
	if err == nil && c.JSON {
		return app.PrintJSON(h)
	} else if err == nil {
		app.Printf("Removed %s (%s).", h.Name, h.ID)
	}
	return err
}

type webhookRotate struct {
	webhookRef
	JSON bool `help:"Print JSON."`
}

func (c webhookRotate) Run(ctx context.Context, app *App) error {
	address, err := changeWebhook(ctx, app, alerts.Rotate, alerts.Ref{ID: c.Webhook})
	if err != nil {
		return err
	}
	return printAddress(app, address, c.JSON)
}

type webhookTest struct {
	webhookRef
	File   string `arg:"" optional:"" help:"A body to send in place of the sample; - is standard input."`
	Event  string `placeholder:"NAME" help:"For a body of GitHub's, its X-GitHub-Event."`
	DryRun bool   `help:"Say what would come of it, and start nothing."`
	JSON   bool   `help:"Print JSON."`
}

func (c webhookTest) Run(ctx context.Context, app *App) (err error) {
	sample := alerts.Sample{ID: c.Webhook, Event: c.Event, DryRun: c.DryRun}
	if c.File == "-" {
		sample.Body, err = app.piped(1<<20 + 1)
	} else if c.File != "" {
		var body []byte
		body, err = os.ReadFile(app.Home.ReadPath(c.File))
		sample.Body = string(body)
	}
	if err != nil {
		return err
	}
	d, err := changeWebhook(ctx, app, alerts.Test, sample)
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = app.PrintJSON(d)
	case c.DryRun:
		app.Printf("Nothing was started. It would be: %s", outcome(d))
	default:
		app.Printf("%s", outcome(d))
	}
	if d.State == alerts.Failed {
		return errors.New(d.Note)
	}
	return err
}

func outcome(d alerts.Delivery) string {
	line := fmt.Sprintf("%s  %s", d.State, d.Title)
	if detail := cmp.Or(d.Note, d.Run, d.Session); detail != "" {
		line += "  (" + strings.Join(strings.Fields(detail), " ") + ")"
	}
	return line
}

type webhookDeliveries struct {
	Webhook string `arg:"" optional:"" help:"Its name or id; by default all, with triggers and listeners."`
	Limit   int    `default:"50" placeholder:"N" help:"How many, newest first."`
	JSON    bool   `help:"Print JSON."`
}

func (c webhookDeliveries) Run(ctx context.Context, app *App) error {
	all, err := alerts.Deliveries.Call(ctx, app.Client(), alerts.Query{Webhook: c.Webhook, Limit: c.Limit})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return app.PrintJSON(all)
	case len(all) == 0:
		app.Printf("Nothing has come yet.")
	}
	for _, d := range all {
		app.Printf("%s  %s  %s", d.Received.Format(time.DateTime), d.Source, outcome(d))
	}
	return nil
}
