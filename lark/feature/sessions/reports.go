package sessions

import (
	"context"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

const versionLength = 80

func (s *Steering) help(_ context.Context, call *command.Call) (texts.Text, error) {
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
	open, reserved := route.Passthrough(call.Bot)
	passed := func(names []string) card.Element {
		return card.Note(call.Say(texts.HelpPassthrough.With(strings.Join(names, " "))))
	}
	help := card.Card{Title: call.Say(texts.HelpTitle), Color: card.Blue}
	help.Add(
		card.Markdown(strings.Join(everyone, "\n")), passed(open), card.Rule(),
		card.Note(call.Say(texts.HelpForOperators)), card.Markdown(strings.Join(operators, "\n")), passed(reserved),
	)
	return texts.Text{}, call.Commit(func(tx *store.Tx) error { return s.Outbox.Post(tx, call.Place, outbox.Card(help)) })
}

func (s *Steering) status(ctx context.Context, call *command.Call) (texts.Text, error) {
	info := call.Session
	if info.Status == session.Failed {
		return texts.SessionIsDamaged, nil
	}
	since := func(t time.Time) string { return time.Since(t).Round(time.Second).String() }
	report := texts.StatusReport.With(info.ID, state(info), info.Dir, since(info.LastActive))
	add := func(line texts.Text) { report = texts.Lines.With(report, line) }
	if info.PID != 0 {
		add(texts.StatusProcess.With(info.CLIName, info.PID, since(info.Launched)))
	}
	add(approvals(call.Bot, info))
	if version := s.Version(ctx, info); version != "" {
		add(texts.StatusVersion.With(card.Line(version, versionLength)))
	}
	if info.Waiting > 0 {
		add(texts.StatusWaiting.With(info.Waiting))
	}
	if link := s.Topics.Cards(info).TerminalURL; link != "" {
		add(texts.StatusLink.With(link))
		if note, needed := texts.LocalLinkNote(link); needed {
			add(note)
		}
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

// Approvals returns the mode of a session's running CLI, or else the one that its next launch gets.
// It is empty where botmux has no say: the CLI is the user's own, or the session is closed.
func Approvals(bot config.Bot, info session.Info) session.Approvals {
	switch {
	case info.Adopted() || info.Status == session.Closed || info.Status == session.Failed:
		return ""
	case info.Approvals != "" || info.PID != 0:
		return info.Approvals
	case bot.DisableCLIBypass || info.KeepApprovals:
		return session.ApprovalsOn
	}
	return session.ApprovalsOff
}

func approvals(bot config.Bot, info session.Info) texts.Text {
	switch mode := Approvals(bot, info); {
	case mode == "":
		return texts.StatusApprovalsOwn
	case mode == session.ApprovalsOn:
		return texts.StatusApprovalsOn
	case bot.DisableCLIBypass:
		return texts.StatusApprovalsSoon
	}
	return texts.StatusApprovalsOff
}
