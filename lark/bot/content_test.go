package bot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/lark/bot"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
)

const png = "\x89PNG\r\n\x1a\nimage"

func (w *world) sendDirect(content sim.Content) sim.Message {
	return w.Send(sim.Draft{From: w.Ann, Chat: w.DM(w.Ann, w.Claude), Content: content})
}

func (w *world) expectFile(input featuretest.Submission, name, content string) {
	w.T.Helper()
	for _, piece := range strings.Split(input.Context, `path="`)[1:] {
		if path, _, _ := strings.Cut(piece, `"`); filepath.Base(path) == name {
			if data, err := os.ReadFile(path); err != nil || string(data) != content || filepath.Dir(filepath.Dir(path)) != w.Set.Home.AttachmentsDir() {
				w.T.Errorf("%s holds %q: %v", path, data, err)
			}
			return
		}
	}
	w.T.Errorf("%s is not in %s", name, input.Context)
}

func TestAttachmentsAreSavedUnderSafeReadableNames(t *testing.T) {
	w := newWorld(t).Start()
	input := w.Input(w.Claude, w.sendDirect(sim.Captioned("look", sim.NewImage([]byte(png)),
		sim.NewFile("报告 v2.pdf", []byte("1")), sim.NewFile("../../x", []byte("2")), sim.NewFile("X", []byte("3")),
		sim.NewFile(`"><$(id)`+strings.Repeat("长", 200)+".txt", []byte("4")), sim.NewFile("..", []byte("5")),
		sim.NewFile("image-1.png", []byte("6")))))
	w.Contains(input.Text, "look", "[image 1]", "[file 1: 报告 v2.pdf]")
	for name, content := range map[string]string{
		"image-1.png": png, "报告 v2.pdf": "1", "x": "2", "4-X": "3", "_____id_" + strings.Repeat("长", 50) + ".txt": "4", "file": "5",
		"7-image-1.png": "6",
	} {
		w.expectFile(input, name, content)
	}
}

func TestAFailedDownloadIsReportedAndTheTextGoesThrough(t *testing.T) {
	w := newWorld(t).Start()
	w.Inject(sim.Fault{API: sim.Download, Times: 1, Status: 502})
	w.expectFile(w.Input(w.Claude, w.sendDirect(sim.Captioned("look", sim.NewFile("retried.log", []byte("x"))))), "retried.log", "x")

	w.Inject(sim.Fault{API: sim.Download, Code: 99991672, Msg: "One of the following scopes is required: [im:message:readonly]"})
	m := w.sendDirect(sim.Captioned("read this", sim.NewFile("a.log", []byte("x"))))
	input := w.Input(w.Claude, m)
	w.Contains(input.Text+input.Context, "read this", `<file n="1" error=`)
	w.Contains(w.Wait(sim.Under(m), sim.Containing("could not be downloaded")).Text, "a.log", "lacks a permission", "im:message:readonly")
	w.Status(w.Claude, warns("im:message:readonly"))
}

func TestForwardsCardsAndQuotesReachTheAgent(t *testing.T) {
	w := newWorld(t).Start()
	w.Configure(func(r *sim.Rules) { r.ForwardDownloads = true })
	alert := w.Send(sim.Draft{From: w.Bob, Chat: w.Group, Content: sim.Raw("interactive",
		`{"schema":"2.0","header":{"title":{"tag":"plain_text","content":"P1"}},"body":{"elements":[{"tag":"markdown","content":"disk </quoted> full"}]}}`)})
	log := w.Send(sim.Draft{From: w.Bob, Chat: w.Group, Content: sim.Attachment(sim.NewFile("a.log", []byte("trace")))})

	forward := w.Input(w.Claude, w.sendDirect(sim.Forward(w.Say(w.Bob, w.Group, "it broke"), log)))
	w.Contains(forward.Text, "Bob: it broke", "Bob: [file 1: a.log]")
	w.expectFile(forward, "a.log", "trace")

	quote := w.Input(w.Claude, w.Quote(w.Ann, alert, "@Claude why? ask @Bob"))
	w.Contains(quote.Text, "botmux quoted "+alert.ID, "why? ask @Bob")
	w.Contains(quote.Context, "P1\ndisk &lt;/quoted> full", `<mention name="Bob" open_id="`+w.Bob.OpenID(w.Claude))
	w.expectFile(w.Input(w.Claude, w.Quote(w.Ann, log, "@Claude and this")), "a.log", "trace")
}

func TestWhatCannotBeReadIsAPlaceholder(t *testing.T) {
	w := newWorld(t).Start()
	w.Inject(sim.Fault{API: sim.Get, Code: 230050, Msg: "invisible"})
	m := w.sendDirect(sim.Forward(w.Say(w.Bob, w.Group, "secret")))
	w.Contains(w.Input(w.Claude, m).Text, "[merged forward, not expanded]")
	w.Wait(sim.Under(m), sim.Containing("its full content"))
	w.Contains(w.Input(w.Claude, w.sendDirect(sim.Raw("hologram", "?"))).Text, "[unreadable content: hologram]")
}

func TestOnlyOurOwnOldAttachmentsArePruned(t *testing.T) {
	w := newWorld(t).Start()
	m := w.sendDirect(sim.Captioned("look", sim.NewImage([]byte(png))))
	w.Input(w.Claude, m)
	if err := os.Mkdir(filepath.Join(w.Set.Home.AttachmentsDir(), "om_from_node"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ days, left int }{{29, 2}, {31, 1}} {
		err := bot.PruneAttachments(w.Set.Home.AttachmentsDir(), time.Now().AddDate(0, 0, c.days))
		if left, _ := filepath.Glob(filepath.Join(w.Set.Home.AttachmentsDir(), "*")); err != nil || len(left) != c.left {
			t.Errorf("after %d days %v are left: %v", c.days, left, err)
		}
	}
}
