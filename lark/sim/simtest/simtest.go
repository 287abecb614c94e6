// Package simtest runs the local Feishu for a test.
//
//	f := simtest.Start(t)
//	bot, ann := f.AddApp("Claude"), f.AddUser("Ann")
//	chat := f.AddChat("Dev", sim.TopicGroup, ann, bot)
//	// ... start a client with f.URL, bot.AppID and bot.Secret ...
//	f.WaitOnline(bot)
//	topic := f.Say(ann, chat, "@Claude fix the build")
//	card := f.Wait(sim.Under(topic), sim.WithButton("停止"))
//	toast := f.Click(ann, card, "停止")
package simtest

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"botmux/lark/sim"
)

// Feishu is a running simulator whose helpers fail the test.
type Feishu struct {
	*sim.Server
	URL     string
	Timeout time.Duration // of each wait

	t testing.TB
}

// Start serves a simulator on loopback until the test ends, and fails the test
// if a client used anything that the simulator does not know. Clients reconnect
// within a second, and acks may be slow, so that a busy machine fails no test.
func Start(t testing.TB) *Feishu {
	t.Helper()
	server := sim.New()
	server.Configure(func(r *sim.Rules) {
		r.AckDeadline, r.ReconnectInterval, r.ReconnectNonce = 30*time.Second, 1, 0
	})
	web := httptest.NewServer(server)
	t.Cleanup(func() {
		server.Close()
		web.Close()
		for _, mistake := range server.Mistakes() {
			t.Error(mistake)
		}
	})
	return &Feishu{Server: server, URL: web.URL, Timeout: time.Minute, t: t}
}

// For returns the same simulator with helpers that fail t, for a subtest.
func (f *Feishu) For(t testing.TB) *Feishu {
	sub := *f
	sub.t = t
	return &sub
}

// Send posts any draft.
func (f *Feishu) Send(d sim.Draft) sim.Message {
	f.t.Helper()
	m, err := f.Post(d)
	if err != nil {
		f.t.Fatal(err)
	}
	return m
}

// Say posts text at the top level of chat. "@Name" is a mention.
func (f *Feishu) Say(from sim.Member, chat *sim.Chat, text string) sim.Message {
	f.t.Helper()
	return f.Send(sim.Draft{From: from, Chat: chat, Content: sim.Text(text)})
}

// Reply posts text in the topic of to, which becomes one if need be.
func (f *Feishu) Reply(from sim.Member, to sim.Message, text string) sim.Message {
	f.t.Helper()
	return f.Send(sim.Draft{From: from, ReplyTo: to.ID, InThread: true, Content: sim.Text(text)})
}

// Quote posts text as a quote reply, in an ordinary group or a DM.
func (f *Feishu) Quote(from sim.Member, quoted sim.Message, text string) sim.Message {
	f.t.Helper()
	return f.Send(sim.Draft{From: from, ReplyTo: quoted.ID, Content: sim.Text(text)})
}

// Click presses the button whose label holds label, on the card as it stood in
// that copy of the message: an old copy makes a stale click.
func (f *Feishu) Click(by *sim.Account, card sim.Message, label string) sim.Toast {
	f.t.Helper()
	return f.Submit(by, card, label, nil)
}

// Submit is Click for a form's submit button, with the values by control name.
func (f *Feishu) Submit(by *sim.Account, card sim.Message, label string, values map[string]any) sim.Toast {
	f.t.Helper()
	button, ok := card.Card.Button(label)
	if !ok {
		f.t.Fatalf("no button %q on %v", label, card)
	}
	return f.act(card, sim.Action{By: by, Control: button, Form: values})
}

// Choose picks the first option whose label holds label, in a select outside any form.
func (f *Feishu) Choose(by *sim.Account, card sim.Message, label string) sim.Toast {
	f.t.Helper()
	if card.Card != nil {
		for _, control := range card.Card.Controls {
			for _, option := range control.Options {
				if strings.Contains(option.Label, label) {
					return f.act(card, sim.Action{By: by, Control: control, Input: option.Value})
				}
			}
		}
	}
	f.t.Fatalf("no option %q on %v", label, card)
	return sim.Toast{}
}

func (f *Feishu) act(card sim.Message, a sim.Action) sim.Toast {
	f.t.Helper()
	a.MessageID, a.Stale = card.ID, true
	toast, err := f.Act(f.t.Context(), a)
	if err != nil {
		f.t.Fatalf("%s used %q on %v: %v", a.By.Name, a.Control.Label, card, err)
	}
	return toast
}

// Wait returns the oldest message that passes every filter, once there is one.
func (f *Feishu) Wait(filters ...sim.Filter) sim.Message {
	f.t.Helper()
	return f.WaitN(1, filters...)[0]
}

// WaitN returns all messages that pass every filter, once there are at least n.
func (f *Feishu) WaitN(n int, filters ...sim.Filter) []sim.Message {
	f.t.Helper()
	var found []sim.Message
	f.Until(fmt.Sprintf("%d matching message(s)", n), func() bool {
		found = f.Messages(filters...)
		return len(found) >= n
	})
	return found
}

// WaitOnline waits until each app has a long connection.
func (f *Feishu) WaitOnline(apps ...*sim.App) {
	f.t.Helper()
	for _, app := range apps {
		f.Until(app.Name+" to connect", func() bool { return f.Connections(app) > 0 })
	}
}

// WaitAcked waits until every event has been acknowledged.
func (f *Feishu) WaitAcked() {
	f.t.Helper()
	f.Until("every event's ack", func() bool { return f.Unacked() == 0 })
}

// Until waits for a condition on the simulator's state, checked after each change.
func (f *Feishu) Until(what string, done func() bool) {
	f.t.Helper()
	timeout := time.After(f.Timeout)
	for {
		changed := f.Changed()
		if done() {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			f.t.Fatalf("waited %v for %s\n%s", f.Timeout, what, f.Dump())
		}
	}
}

// Dump describes the latest messages and refused calls, for a failure's report.
func (f *Feishu) Dump() string {
	const latest = 30
	var messages, refusals []string
	for _, m := range f.Messages() {
		messages = append(messages, "  "+m.String())
	}
	for _, call := range f.Calls() {
		if call.Code != 0 {
			refusals = append(refusals, fmt.Sprintf("  %s %s: %d %s", call.API, call.Path, call.Code, call.Msg))
		}
	}
	tail := func(lines []string) string { return strings.Join(lines[max(0, len(lines)-latest):], "\n") }
	return "messages:\n" + tail(messages) + "\nrefused calls:\n" + tail(refusals)
}
