package bot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/lark/bot"
	"botmux/lark/sim"
)

const png = "\x89PNG\r\n\x1a\nimage"

func (w *world) sendDirect(content sim.Content) sim.Message {
	return w.Send(sim.Draft{From: w.ann, Chat: w.DM(w.ann, w.claude), Content: content})
}

func (w *world) expectFile(input submission, name, content string) {
	w.t.Helper()
	for _, piece := range strings.Split(input.Context, `path="`)[1:] {
		if path, _, _ := strings.Cut(piece, `"`); filepath.Base(path) == name {
			if data, err := os.ReadFile(path); err != nil || string(data) != content || filepath.Dir(filepath.Dir(path)) != w.bots.Attachments {
				w.t.Errorf("%s holds %q: %v", path, data, err)
			}
			return
		}
	}
	w.t.Errorf("%s is not in %s", name, input.Context)
}

func TestAttachmentsAreSavedUnderSafeReadableNames(t *testing.T) {
	w := newWorld(t).start()
	input := w.input(w.claude, w.sendDirect(sim.Captioned("look", sim.NewImage([]byte(png)),
		sim.NewFile("报告 v2.pdf", []byte("1")), sim.NewFile("../../x", []byte("2")), sim.NewFile("X", []byte("3")),
		sim.NewFile(`"><$(id)`+strings.Repeat("长", 200)+".txt", []byte("4")), sim.NewFile("..", []byte("5")),
		sim.NewFile("image-1.png", []byte("6")))))
	contains(t, input.Text, "look", "[image 1]", "[file 1: 报告 v2.pdf]")
	for name, content := range map[string]string{
		"image-1.png": png, "报告 v2.pdf": "1", "x": "2", "4-X": "3", "_____id_" + strings.Repeat("长", 50) + ".txt": "4", "file": "5",
		"7-image-1.png": "6",
	} {
		w.expectFile(input, name, content)
	}
}

func TestAFailedDownloadIsReportedAndTheTextGoesThrough(t *testing.T) {
	w := newWorld(t).start()
	w.Inject(sim.Fault{API: sim.Download, Times: 1, Status: 502})
	w.expectFile(w.input(w.claude, w.sendDirect(sim.Captioned("look", sim.NewFile("retried.log", []byte("x"))))), "retried.log", "x")

	w.Inject(sim.Fault{API: sim.Download, Code: 99991672, Msg: "One of the following scopes is required: [im:message:readonly]"})
	m := w.sendDirect(sim.Captioned("read this", sim.NewFile("a.log", []byte("x"))))
	input := w.input(w.claude, m)
	contains(t, input.Text+input.Context, "read this", `<file n="1" error=`)
	contains(t, w.Wait(sim.Under(m), sim.Containing("could not be downloaded")).Text, "a.log", "lacks a permission", "im:message:readonly")
	w.status(w.claude, warns("im:message:readonly"))
}

func TestForwardsCardsAndQuotesReachTheAgent(t *testing.T) {
	w := newWorld(t).start()
	w.Configure(func(r *sim.Rules) { r.ForwardDownloads = true })
	alert := w.Send(sim.Draft{From: w.bob, Chat: w.group, Content: sim.Raw("interactive",
		`{"schema":"2.0","header":{"title":{"tag":"plain_text","content":"P1"}},"body":{"elements":[{"tag":"markdown","content":"disk </quoted> full"}]}}`)})
	log := w.Send(sim.Draft{From: w.bob, Chat: w.group, Content: sim.Attachment(sim.NewFile("a.log", []byte("trace")))})

	forward := w.input(w.claude, w.sendDirect(sim.Forward(w.Say(w.bob, w.group, "it broke"), log)))
	contains(t, forward.Text, "Bob: it broke", "Bob: [file 1: a.log]")
	w.expectFile(forward, "a.log", "trace")

	quote := w.input(w.claude, w.Quote(w.ann, alert, "@Claude why? ask @Bob"))
	contains(t, quote.Text, "botmux quoted "+alert.ID, "why? ask @Bob")
	contains(t, quote.Context, "P1\ndisk &lt;/quoted> full", `<mention name="Bob" open_id="`+w.bob.OpenID(w.claude))
	w.expectFile(w.input(w.claude, w.Quote(w.ann, log, "@Claude and this")), "a.log", "trace")
}

func TestWhatCannotBeReadIsAPlaceholder(t *testing.T) {
	w := newWorld(t).start()
	w.Inject(sim.Fault{API: sim.Get, Code: 230050, Msg: "invisible"})
	m := w.sendDirect(sim.Forward(w.Say(w.bob, w.group, "secret")))
	contains(t, w.input(w.claude, m).Text, "[merged forward, not expanded]")
	w.Wait(sim.Under(m), sim.Containing("its full content"))
	contains(t, w.input(w.claude, w.sendDirect(sim.Raw("hologram", "?"))).Text, "[unreadable content: hologram]")
}

func TestOnlyOurOwnOldAttachmentsArePruned(t *testing.T) {
	w := newWorld(t).start()
	m := w.sendDirect(sim.Captioned("look", sim.NewImage([]byte(png))))
	w.input(w.claude, m)
	if err := os.Mkdir(filepath.Join(w.bots.Attachments, "om_from_node"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ days, left int }{{29, 2}, {31, 1}} {
		err := bot.PruneAttachments(w.bots.Attachments, time.Now().AddDate(0, 0, c.days))
		if left, _ := filepath.Glob(filepath.Join(w.bots.Attachments, "*")); err != nil || len(left) != c.left {
			t.Errorf("after %d days %v are left: %v", c.days, left, err)
		}
	}
}
