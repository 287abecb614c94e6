package sessions

import (
	"context"
	"strings"
	"time"

	"botmux/adapters"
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

func (s sessions) help(_ context.Context, call *command.Call) (texts.Text, error) {
	line := func(name string, usage, help texts.Text) string {
		return "- **" + card.Escape(strings.TrimSpace(name+" "+call.Say(usage))) + "**　" + card.Escape(call.Say(help))
	}
	everyone, operators := []string{line("/t", usageTopic, helpTopic)}, []string{}
	for _, c := range call.Table.Commands {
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
		return card.Note(call.Say(helpPassthrough.With(strings.Join(names, " "))))
	}
	help := card.Card{Title: call.Say(helpTitle), Color: card.Blue}
	help.Add(
		card.Markdown(strings.Join(everyone, "\n")), passed(open), card.Rule(),
		card.Note(call.Say(HelpForOperators)), card.Markdown(strings.Join(operators, "\n")), passed(reserved),
	)
	return texts.Text{}, call.Commit(func(tx *store.Tx) error { return s.Outbox.Post(tx, call.Place, outbox.Card(help)) })
}

func (s sessions) status(ctx context.Context, call *command.Call) (texts.Text, error) {
	info := call.Session
	if info.Status == session.Failed {
		return texts.SessionIsDamaged, nil
	}
	since := func(t time.Time) string { return time.Since(t).Round(time.Second).String() }
	report := statusReport.With(info.ID, state(info), info.Where(), since(info.LastActive))
	add := func(line texts.Text) { report = texts.Lines.With(report, line) }
	add(statusTitle.With(info.Title))
	if info.PID != 0 {
		add(statusProcess.With(info.CLIName, info.PID, since(info.Launched)))
	}
	if model, effort := topic.ModelOf(call.Bot, info); model+effort != "" {
		add(statusModel.With(strings.Trim(model+" · "+effort, " ·")))
	}
	if mode := info.Coming().Mode; mode != "" {
		add(statusMode.With(mode))
	}
	if add(approvals(call.Bot, info)); info.Confined {
		add(texts.CardConfined)
	}
	if version := s.version(ctx, info); version != "" {
		add(statusVersion.With(card.Line(version, versionLength)))
	}
	if info.Waiting > 0 {
		add(statusWaiting.With(info.Waiting))
	}
	if len(info.Background) > 0 {
		add(texts.Verbatim(card.Tasks(info.Background, call.Bot.Lang)))
	}
	if link := s.Topics.Cards(info).TerminalURL; link != "" {
		add(statusLink.With(link))
		if note, needed := texts.LocalLinkNote(link); needed {
			add(note)
		}
	}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		open := topic.Count(tx)[call.Bot.AppID]
		return s.Outbox.Say(tx, call.Place, texts.Lines.With(report, statusSessions.With(open)))
	})
}

func state(info session.Info) texts.Text {
	switch {
	case info.Status == session.NeedsInput:
		return statusNeedsInput
	case info.Status == session.Limited:
		return texts.CardLimited
	case info.Status.Busy():
		return statusRunning
	case info.Status == session.Asleep:
		return statusAsleep
	}
	return statusIdle
}

func approvals(bot config.Bot, info session.Info) texts.Text {
	switch mode := topic.Approvals(bot, info); {
	case mode == "":
		return statusApprovalsOwn
	case mode == session.ApprovalsOn:
		return StatusApprovalsOn
	case bot.DisableCLIBypass:
		return statusApprovalsSoon
	}
	return StatusApprovalsOff
}

// versionWait is short because the topic's next message waits behind /status.
const versionWait = 3 * time.Second

// version returns what the installed CLI of a session says of itself, or "".
func (s sessions) version(ctx context.Context, info session.Info) string {
	settings, _ := s.Bots.Bot(info.Bot)
	argv, environ, err := s.Sessions.Check(info.Bot)
	if err != nil || info.CLI != settings.CLI || info.Host != "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, versionWait)
	defer cancel()
	if version, err := adapters.Version(ctx, argv, environ); err == nil {
		return version
	}
	return ""
}
