package sandbox

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strings"

	"golang.org/x/text/width"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/store"
	"botmux/store/audit"
)

const (
	hostButton     = "sandbox_host"
	argHostSession = "session"
	argHost        = "host"
	argVerdict     = "verdict"
)

func (q hostQuestion) card(lang texts.Lang) card.Card {
	button := func(label texts.Text, style card.Style, verdict hostVerdict) card.Button {
		action := card.Action{Name: hostButton}.With(argHostSession, q.Session).With(argHost, q.Host).With(argVerdict, string(verdict))
		return card.Button{Label: label.In(lang), Style: style, Action: action}
	}
	allow, always := button(hostAllowButton, card.Primary, hostForSession), button(hostAlwaysButton, "", hostAlways)
	c := card.Card{Title: hostTitle.In(lang), Subtitle: card.Line(q.Title, 80), Color: card.Green, Summary: hostSummary.With(q.Host).In(lang)}
	c.Add(card.Code("", net.JoinHostPort(q.Host, q.Port)))
	decided := card.Mention(hostDecided.With(hostOutcome(q.Verdict)).In(lang), q.By)
	switch q.Verdict {
	case "":
		c.Color = card.Orange
		c.Add(card.Mention(hostAsk.In(lang), q.Owner), card.Buttons(allow, always, button(hostDenyButton, card.Danger, hostDenied)), card.Note(hostTerms.In(lang)))
	case hostDenied: // it raises no second card, so this one is where to think again
		c.Color, allow.Style = card.Grey, ""
		c.Add(decided, card.Buttons(allow, always))
	default:
		c.Add(decided, card.Note(hostUndo.With(q.Host).In(lang)))
	}
	return c
}

func hostOutcome(verdict hostVerdict) texts.Text {
	return map[hostVerdict]texts.Text{hostForSession: hostIsAllowed, hostAlways: hostIsAlways, hostDenied: hostIsDenied}[verdict]
}

// list is /sandbox hosts.
func (g *gatekeeper) list(_ context.Context, call *command.Call) (reply texts.Text, err error) {
	call.Deed = audit.Deed{}
	hosts := map[hostVerdict][]string{}
	err = g.DB.View(func(tx *store.Tx) error {
		for _, key := range hostsAllowed.Keys(tx, store.Key(call.Bot.AppID, "")) {
			hosts[hostAlways] = append(hosts[hostAlways], store.SplitKey(key)[1])
		}
		return hostQuestions.Each(tx, store.Key(call.Session.ID, ""), func(_ string, q hostQuestion) error {
			if q.Verdict != hostAlways {
				hosts[q.Verdict] = append(hosts[q.Verdict], q.Host)
			}
			return nil
		})
	})
	reply = hostsNone
	if len(hosts) > 0 {
		reply = hostsHeading
	}
	for _, verdict := range []hostVerdict{hostAlways, hostForSession, hostDenied, ""} {
		if label := hostOutcome(verdict); len(hosts[verdict]) > 0 {
			if verdict == "" {
				label = hostIsWaiting
			}
			reply = texts.Lines.With(reply, hostsLine.With(label, strings.Join(hosts[verdict], ", ")))
		}
	}
	return reply, err
}

// forget is /sandbox forget. It undoes every decision about a host, in all the bot's sessions.
func (g *gatekeeper) forget(_ context.Context, call *command.Call) (texts.Text, error) {
	host := typedHost(call.Args)
	if host == "" {
		return texts.Text{}, hostForgetUsage
	}
	call.Deed = audit.Deed{Action: "forget host", Subject: host}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		key := store.Key(call.Bot.AppID, host)
		asked, err := questionsAbout(tx, call.Bot.AppID, host)
		known := hostsAllowed.Has(tx, key)
		for _, q := range asked {
			if q.Verdict != "" {
				known, err = true, errors.Join(err, g.drop(tx, q, hostForgotten.With(host)))
			}
		}
		if !known && err == nil {
			return hostUnknown.With(host)
		}
		return errors.Join(err, hostsAllowed.Delete(tx, key), g.Outbox.Say(tx, call.Place, hostForgotten.With(host)))
	})
}

// typedHost reads a host as a person types or pastes it, which may be with a port, or as the link that Feishu has made of it.
func typedHost(typed string) string {
	typed = strings.Trim(strings.ReplaceAll(width.Fold.String(typed), "。", "."), " \"'`“”‘’<>")
	if label, _, linked := strings.Cut(strings.TrimPrefix(typed, "["), "]("); linked {
		typed = label
	}
	if net.ParseIP(typed) != nil {
		return strings.ToLower(typed)
	}
	if !strings.Contains(typed, "://") {
		typed = "//" + typed
	}
	address, err := url.Parse(typed)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}
