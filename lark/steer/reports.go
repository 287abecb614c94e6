package steer

import (
	"context"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/slash"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const versionLength = 80

func (s *Steering) help(_ context.Context, call *slash.Call) (texts.Text, error) {
	line := func(name string, usage, help texts.Text) string {
		return "- **" + card.Escape(strings.TrimSpace(name+" "+call.Say(usage))) + "**　" + card.Escape(call.Say(help))
	}
	everyone, operators := []string{line("/t", texts.UsageTopic, texts.HelpTopic)}, []string{}
	for _, c := range s.Table.Commands {
		switch {
		case c.Help == texts.Text{}:
		case c.Right == route.Talk || c.Right == route.Concerned:
			everyone = append(everyone, line(c.Name, c.Usage, c.Help))
		default:
			operators = append(operators, line(c.Name, c.Usage, c.Help))
		}
	}
	help := card.Card{Title: call.Say(texts.HelpTitle), Color: card.Blue}
	help.Add(
		card.Markdown(strings.Join(everyone, "\n")), card.Rule(),
		card.Note(call.Say(texts.HelpForOperators)), card.Markdown(strings.Join(operators, "\n")), card.Rule(),
		card.Note(call.Say(texts.HelpPassthrough.With(strings.Join(route.Passthrough(call.Bot), " ")))),
	)
	return texts.Text{}, call.Commit(func(tx *store.Tx) error { return s.Outbox.Post(tx, call.Place, outbox.Card(help)) })
}

func (s *Steering) status(ctx context.Context, call *slash.Call) (texts.Text, error) {
	info := call.Session
	since := func(t time.Time) string { return time.Since(t).Round(time.Second).String() }
	report := texts.StatusReport.With(info.ID, state(info), info.Dir, since(info.LastActive))
	add := func(line texts.Text) { report = texts.Lines.With(report, line) }
	if info.PID != 0 {
		add(texts.StatusProcess.With(info.CLIName, info.PID, since(info.Launched)))
	}
	if version := s.Version(ctx, info); version != "" {
		add(texts.StatusVersion.With(card.Line(version, versionLength)))
	}
	if info.Waiting > 0 {
		add(texts.StatusWaiting.With(info.Waiting))
	}
	if link := s.Topics.Cards(info).TerminalURL; link != "" {
		add(texts.StatusLink.With(link))
	}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		open := topic.Count(tx)[call.Bot.AppID]
		return s.Outbox.Say(tx, call.Place, texts.Lines.With(report, texts.StatusSessions.With(open)))
	})
}

func state(info session.Info) texts.Text {
	switch {
	case info.Status == session.NeedsInput:
		return texts.StatusNeedsInput
	case info.Status.Busy():
		return texts.StatusRunning
	case info.Status == session.Asleep:
		return texts.StatusAsleep
	}
	return texts.StatusIdle
}
