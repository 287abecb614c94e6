package outbox

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/contacts"
	"botmux/lark/sim"
	"botmux/store"
)

func numberedLines(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "line%d 行 %s\n", i, strings.Repeat("word ", 15))
	}
	return text.String()
}

func TestPastTenCardsTheRestGoesAsOneFile(t *testing.T) {
	f := newFixture(t)
	answer := "```\n" + numberedLines(20<<20) + "```\n"
	f.mustSend(f.place, Markdown(card.Reply{Markdown: answer, Embeds: card.Embeds{People: []card.Person{{OpenID: f.ann.OpenID(f.bot)}}}})...)
	got := f.Messages(sim.FromBot)
	if len(got) != 11 || got[10].Type != "file" || len(got[9].Mentions) != 1 {
		t.Fatalf("%d messages, want ten cards, the last with the mention, and a file", len(got))
	}
	all := ""
	for _, m := range got[:10] {
		all += m.Text
	}
	rest := string(got[10].Resources[0].Data)
	if !strings.HasSuffix(answer, "\n"+rest) || strings.Count(all+rest, "line") != strings.Count(answer, "line") {
		t.Errorf("the cards hold %d lines and the file %d, of %d", strings.Count(all, "line"), strings.Count(rest, "line"), strings.Count(answer, "line"))
	}
}

func TestNoTextBecomesMoreThanTenCardsAndAFile(t *testing.T) {
	for name, text := range map[string]string{
		"tables":     strings.Repeat("| a |\n|---|\n| 1 |\n\n", 200),
		"one line":   strings.Repeat("汉", 1<<20),
		"heavy":      strings.Repeat("<", 100<<10),
		"blank, end": strings.Repeat("\n", 1<<20) + "end",
	} {
		messages := markdown(text)
		last := messages[len(messages)-1]
		if len(messages) > 11 || len(messages) < 2 || last.Text == "" || !strings.HasSuffix(text, last.Text) {
			t.Errorf("%s: %d messages, of which the last has %d bytes", name, len(messages), len(last.Text))
		}
	}
}

func TestARestTooLargeToUploadIsPacked(t *testing.T) {
	f := newFixture(t)
	text := strings.Repeat("0123456789", lark.MaxFile/10+1)
	file := f.mustSend(f.place, Message{Text: text, Rest: true}).Resources[0]
	archive, err := zip.NewReader(bytes.NewReader(file.Data), int64(len(file.Data)))
	if err != nil {
		t.Fatal(err)
	}
	if unpacked, err := fs.ReadFile(archive, texts.OutboxRestFile.En); err != nil || string(unpacked) != text {
		t.Errorf("%d bytes, %v", len(unpacked), err)
	}
}

func TestAMessageThatCausesAPanicGoesInAPlainerFormOrAsANotice(t *testing.T) {
	f := newFixture(t)
	f.outbox.render = func(as fallback, ctx context.Context, bot Bot, m Message) (lark.Outgoing, error) {
		if m.Text == "bad card" && as.Form == asWritten || m.Text == "bad in any form" && as.Form != asNotice {
			panic("index out of range")
		}
		return as.outgoing(ctx, bot, m)
	}
	f.post(f.place, markdown("bad card")...)
	f.post(f.place, markdown("bad in any form")...)
	f.post(f.place, Text("the next"))
	f.expect("bad card", texts.OutboxBroken.En, "the next")
}

func TestAFrameThatCausesAPanicCostsOnlyItself(t *testing.T) {
	f := newFixture(t)
	f.setCard("start")
	f.waitIdle()
	f.outbox.Frame("live", func() card.Card { panic("index out of range") })
	f.waitIdle()
	f.finishCard("final")
	f.expect("final")
}

func TestACardsStateThatCausesAPanicEndsInANotice(t *testing.T) {
	f := newFixture(t)
	f.setCard("start")
	f.waitIdle()
	known := f.outbox.config.Bot
	f.outbox.config.Bot = func(app string) (Bot, bool) {
		f.outbox.config.Bot = known
		panic("index out of range")
	}
	f.finishCard("final")
	f.expect("start", texts.OutboxBroken.En)
}

func TestANewCardTakesOverFromOneThatIsRefusedForGood(t *testing.T) {
	f := newFixture(t)
	f.outbox.pace = func(time.Duration, int) time.Duration { return 0 }
	f.setCard("start")
	f.waitIdle()
	f.pass(15 * 24 * time.Hour)
	for i := range 3 {
		f.frame(fmt.Sprint("frame ", i))
		f.expect("start", fmt.Sprint("frame ", i))
		f.ahead.Store(0) // the new card is young
	}
	f.finishCard("final")
	f.expect("start", "final")
	if refused := slices.DeleteFunc(f.Calls(sim.Patch), func(c sim.Call) bool { return c.Code != 230031 }); len(refused) != 1 {
		t.Errorf("the old card was tried %d times\n%s", len(refused), f.Dump())
	}
}

func TestFramesThatAreAlwaysRefusedStop(t *testing.T) {
	for code, want := range map[int][]string{230031: {"start", "frame 0"}, 230002: {"start"}, 99991672: {"start"}} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			f := newFixture(t)
			f.outbox.pace = func(time.Duration, int) time.Duration { return 0 }
			f.setCard("start")
			f.waitIdle()
			lift := f.Inject(sim.Fault{API: sim.Patch, Code: code})
			for i := range 6 {
				f.frame(fmt.Sprint("frame ", i))
				f.expect(want...)
			}
			if calls := len(f.Calls(sim.Patch)); calls != len(want) {
				t.Errorf("%d updates of %d card(s)", calls, len(want))
			}
			lift()
			f.setCard("waiting")
			f.waitIdle()
			f.frame("moving again")
			f.Wait(sim.Containing("moving again"))
		})
	}
}

func TestTryLaterLeavesAnAnswerAsItWasWritten(t *testing.T) {
	for _, code := range sim.TryLater() {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			f := newFixture(t)
			f.Inject(sim.Fault{API: sim.Reply, Code: code, Status: http.StatusBadRequest, Times: 1})
			if sent := f.mustSend(f.place, markdown("answer")...); sent.Card == nil {
				t.Errorf("it went as %v", sent)
			}
		})
	}
}

func TestWhereADMByOpenIDIsRefusedItGoesByItsChat(t *testing.T) {
	f := newFixture(t)
	f.Configure(func(rules *sim.Rules) { rules.DMsByChatOnly = true })
	ann, dm := Place{App: f.bot.AppID, User: f.ann.OpenID(f.bot)}, f.DM(f.ann, f.bot)
	if _, err := f.send(ann, Text("too early")); lark.KindOf(err) != lark.Unreachable || !strings.Contains(texts.Of(err).En, "direct message") {
		t.Errorf("before she has written: %v", err)
	}
	f.update(func(tx *store.Tx) error {
		return contacts.NoteChat(tx, f.bot.AppID, lark.Message{Chat: dm.ID, Direct: true, Sender: lark.Person{ID: ann.User}, Created: time.Now()})
	})
	if sent := f.mustSend(ann, markdown("psst")...); sent.Chat != dm || sent.Card == nil {
		t.Errorf("got %v", sent)
	}
}
