package outbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/sim"
	"botmux/session/backoff"
	"botmux/store"
)

func TestALostResponseOrAnOutageDoublesNothingAndKeepsTheOrder(t *testing.T) {
	f := newFixture(t)
	f.Inject(sim.Fault{Containing: "one", LoseResponse: true, Times: 2})
	f.Inject(sim.Fault{Containing: "two", Status: 502, Times: 2})
	f.Inject(sim.Fault{Containing: "three", Status: 200, Code: 230049, Times: 1})
	f.Inject(sim.Fault{Containing: "four", Code: 230020, Times: 1})
	f.post(f.place, Text("one"), Text("two"))
	f.post(f.place, Text("three"), Text("four"))
	f.expect("one", "two", "three", "four")
}

func TestARefusalToGiveATokenSaysNothingOfTheMessage(t *testing.T) {
	f := newFixture(t)
	f.Inject(sim.Fault{API: sim.Token, Status: 200, Code: 10500, Times: 3})
	f.post(f.place, Text("one"), Text("two"))
	f.expect("one", "two")
}

func TestNothingIsSentForATransactionThatFails(t *testing.T) {
	f := newFixture(t)
	_ = f.db.Update(func(tx *store.Tx) error {
		return errors.Join(f.outbox.Post(tx, f.place, Text("never")), errors.New("undone"))
	})
	f.post(f.place, Text("later"))
	f.expect("later")
}

func TestARestartBetweenASendAndItsRecordDoublesNothing(t *testing.T) {
	f := newFixture(t)
	lift := f.Inject(sim.Fault{API: sim.Reply, LoseResponse: true})
	f.post(f.place, Text("one"), Text("two"))
	f.Wait(sim.Containing("one"))
	f.stop()
	lift()
	f.start()
	f.expect("one", "two")
}

func TestPastTheUUIDsHourItLooksInTheTopicFirst(t *testing.T) {
	for name, fault := range map[string]sim.Fault{"it got through": {LoseResponse: true}, "it did not": {Status: 503}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.mustSend(f.place, markdown("the **answer**")...)
			fault.API = sim.Reply
			lift := f.Inject(fault)
			f.post(f.place, append(markdown("the **answer**"), Text("the next"))...)
			f.Until("an attempt", func() bool { return len(f.Calls(sim.Reply)) > 1 })
			f.stop()
			lift()
			f.pass(3 * time.Hour)
			f.Reply(f.ann, f.opener, "anyone?")
			f.start()
			f.expect("answer", "answer", "the next")
		})
	}
}

func TestAnotherMessageOfOursIsNotTakenForAnOldOne(t *testing.T) {
	f := newFixture(t)
	f.stop()
	f.post(f.place, Message{Text: "@Ann the answer is 42", Mentions: []card.Person{{OpenID: f.ann.OpenID(f.bot), Name: "Ann"}}}, Text("next"))
	f.Reply(f.bot, f.opener, "the answer is 41, says a workflow")
	f.pass(2 * time.Hour)
	f.start()
	f.expect("41", "42", "next")
	if looks := len(f.Calls(sim.List)); looks != 1 {
		t.Errorf("it looked %d times, though only the first message can have been tried", looks)
	}
}

func TestAMessageIsGivenUpAfterFiveWeeks(t *testing.T) {
	f := newFixture(t)
	f.post(Place{App: "cli_removed", Chat: f.chat.ID}, Text("for a bot that is no more"))
	f.pass(36 * 24 * time.Hour)
	f.expect()
}

func TestMessagesWaitOutASpentQuotaOrAMissingScope(t *testing.T) {
	for _, code := range []int{99991403, 99991672, 230027} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			f := newFixture(t)
			f.stop()
			var refused atomic.Int32
			lift := f.Inject(sim.Fault{API: sim.Reply, Code: code, OnHit: func() { refused.Add(1) }})
			f.post(f.place, Text("one"), Text("two"))
			f.start()
			f.awaitBan()
			if waiting, cause := f.outbox.Stuck(f.bot.AppID); waiting != 2 || lark.CodeOf(cause) != code {
				t.Errorf("%d messages wait, for %v", waiting, cause)
			}
			lift()
			f.pass(30 * 24 * time.Hour)
			_, elsewhere := f.newTopic()
			f.post(elsewhere, Text("the proof"))
			f.expect("the proof", "one", "two")
			if refused.Load() != 1 {
				t.Errorf("it was tried %d times while that could not help", refused.Load())
			}
		})
	}
}

func TestAProbeFindsThatTheQuotaIsBack(t *testing.T) {
	f := newFixture(t)
	f.outbox.probes = backoff.Pauses{First: time.Millisecond, Longest: time.Millisecond}
	f.setCard("start")
	f.waitIdle()
	f.Inject(sim.Fault{Code: 99991403, Times: 4})
	f.post(f.place, Text("answer"))
	f.finishCard("final")
	f.expect("final", "answer")
}

func TestAMessageOnWhichTheServerAlwaysFailsHoldsUpItsTopicOnlyForAWhile(t *testing.T) {
	for name, c := range map[string]struct {
		fault  sim.Fault
		passes time.Duration
		want   string
		taken  bool
	}{
		"as a card":       {sim.Fault{Containing: `"interactive"`}, plainerAfter, "poison", false},
		"in any form":     {sim.Fault{Containing: "poison"}, noticeAfter, "Feishu refused some output", false},
		"having taken it": {sim.Fault{Containing: `"interactive"`}, plainerAfter, "poison", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			messages := markdown("poison")
			if messages[0].UUID = "fixed"; c.taken {
				f.mustSend(f.place, messages...)
			}
			c.fault.API, c.fault.Status = sim.Reply, 500
			hit, _ := f.hold(c.fault)
			f.Inject(sim.Fault{API: sim.UploadFile, Status: 500})
			f.post(f.place, append(messages, Text("the next"))...)
			hit()
			f.pass(c.passes + time.Second)
			f.expect(c.want, "the next")
		})
	}
}

func TestAnOutageLeavesAMessageAsItWasWritten(t *testing.T) {
	f := newFixture(t)
	f.Inject(sim.Fault{API: sim.Reply, Status: 500, Times: 1, OnHit: func() { f.ahead.Add(int64(2 * plainerAfter)) }})
	f.Inject(sim.Fault{API: sim.Reply, Status: 500, Times: 3}) // the card, the text and the file
	if sent := f.mustSend(f.place, markdown("answer")...); sent.Card == nil || len(f.Calls(sim.UploadFile)) != 1 {
		t.Errorf("got %v\n%s", sent, f.Dump())
	}
}

func TestAStuckTopicHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	hit, lift := f.hold(sim.Fault{Containing: f.opener.ID, Stall: true})
	f.post(f.place, Text("stuck"))
	hit()
	_, free := f.newTopic()
	f.mustSend(free, Text("free"))
	lift()
	f.expect("free", "stuck")
}

func TestAllBotsTogetherKeepToAChatsRate(t *testing.T) {
	f := newFixture(t)
	f.mustSend(f.place, Text("fetches the token"))
	others := Place{App: f.other.AppID, Chat: f.chat.ID, Root: f.opener.ID}
	f.Configure(func(r *sim.Rules) { r.RateLimits = true })
	began := time.Now()
	for i := range 5 {
		f.post(f.place, Text(fmt.Sprint("a", i)))
		f.post(others, Text(fmt.Sprint("b", i)))
	}
	f.WaitN(11, sim.FromBot)
	// A busy machine can bunch calls that left on time, so a stray refusal is no fault. Unpaced, there are six or more.
	if refused := len(f.Calls(sim.Reply)) - 11; refused > 4 {
		t.Errorf("%d calls were refused in %v\n%s", refused, time.Since(began), f.Dump())
	}
}

func TestTheChatLimitAllowsFiveInAnyWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var limit chatLimit
		for i := range 17 {
			if wait := limit.reserve("oc_1"); wait != time.Duration(i/chatBurst)*chatWindow {
				t.Errorf("slot %d waits %v", i, wait)
			}
		}
		if wait := limit.reserve("oc_2"); wait != 0 {
			t.Errorf("another chat waits %v", wait)
		}
	})
}

func TestSendReturnsTheMessageOrTheFailure(t *testing.T) {
	f := newFixture(t)
	first := f.mustSend(f.place, Message{Text: "once", UUID: "wf_1"})
	if again := f.mustSend(f.place, Message{Text: "once", UUID: "wf_1"}); again.ID != first.ID {
		t.Errorf("the caller's uuid gave two messages")
	}
	if dm := f.mustSend(Place{App: f.bot.AppID, User: f.ann.OpenID(f.bot)}, Text("psst")); dm.Chat != f.DM(f.ann, f.bot) {
		t.Errorf("the DM went to %v", dm)
	}

	f.Inject(sim.Fault{API: sim.Reply, Code: 230002, Times: 1})
	if _, err := f.send(f.place, Text("refused")); lark.KindOf(err) != lark.Unreachable {
		t.Errorf("got %v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	lift := f.Inject(sim.Fault{API: sim.Reply, Status: 500, OnHit: cancel})
	if _, err := f.outbox.Send(ctx, f.place, Text("late")); !errors.Is(err, ErrPending) {
		t.Errorf("got %v, want ErrPending", err)
	}
	lift()
	f.expect("once", "psst", "late")
}

func TestAnAnswerOfUpToTenCardsArrivesWhole(t *testing.T) {
	f := newFixture(t)
	var answer strings.Builder
	for i := range 8 {
		fmt.Fprintf(&answer, "| 表%d | b |\n|---|---|\n| 1 | <2> |\n\n", i)
	}
	for i := range 200 {
		fmt.Fprintf(&answer, "段落%d。%s\n\n", i, strings.Repeat("汉字", 40))
	}
	answer.WriteString("```go\n" + strings.Repeat("if a < b && c { println(\"行\") }\n", 2000) + "```\n\n完")
	f.mustSend(f.place, markdown(answer.String())...)

	var all strings.Builder
	for _, m := range f.Messages(sim.FromBot) {
		if m.Card == nil || strings.Count(m.Text, "```")%2 != 0 {
			t.Errorf("not a card with its fences closed: %v", m)
		}
		all.WriteString(m.Text)
	}
	for text, want := range map[string]int{"| <2> |": 8, "段落": 200, "汉字": 8000, `if a < b && c { println("行") }`: 2000, "完": 1} {
		if got := strings.Count(all.String(), text); got != want {
			t.Errorf("%q arrived %d times, want %d", text, got, want)
		}
	}
}

func TestHostileMarkdownIsAcceptedAndPingsNobody(t *testing.T) {
	f := newFixture(t)
	at := `<at id=` + f.ann.OpenID(f.bot) + `></at> <at user_id="` + f.ann.OpenID(f.bot) + `"></at>`
	hostile := "![](https://example.com/a.png) [log](/var/log/x) <at id=all></at> * ] " + at
	sent := f.mustSend(f.place, Markdown(card.Reply{Title: hostile, Quote: hostile, Markdown: hostile})...)
	if sent.Card == nil || len(sent.Mentions) > 0 || !strings.Contains(sent.Text, hostile) {
		t.Errorf("as a card: %v", sent)
	}
	if sent := f.mustSend(f.place, Text(hostile)); len(sent.Mentions) > 0 {
		t.Errorf("as text: %v", sent)
	}
}

func TestARefusedCardFallsBackToTextThenAFileThenANotice(t *testing.T) {
	f := newFixture(t)
	reply := card.Reply{Markdown: "**result**", Embeds: card.Embeds{People: []card.Person{{OpenID: f.ann.OpenID(f.bot)}}}}
	f.Inject(sim.Fault{Containing: `"interactive"`, Code: 230099, Msg: "ErrCode: 200621"})
	if sent := f.mustSend(f.place, Markdown(reply)...); sent.Text != "**result** @Ann" {
		t.Errorf("want text, got %v", sent)
	}
	f.Inject(sim.Fault{API: sim.Reply, Containing: "result", Code: 230025})
	if sent := f.mustSend(f.place, Markdown(reply)...); sent.Type != "file" || string(sent.Resources[0].Data) != "**result**" {
		t.Errorf("want a file, got %v", sent)
	}
	f.Inject(sim.Fault{API: sim.UploadFile, Code: 99991672})
	if _, err := f.send(f.place, Markdown(reply)...); err == nil {
		t.Error("a notice counted as a delivery")
	}
	f.Wait(sim.Containing("Feishu refused some output"))
}

func TestARefusedMentionIsDroppedUnlessItIsThePoint(t *testing.T) {
	f := newFixture(t)
	foreign := card.Embeds{People: []card.Person{{OpenID: f.ann.OpenID(f.other)}}}
	messages := Markdown(card.Reply{Markdown: "done", Embeds: foreign})
	if sent := f.mustSend(f.place, messages...); sent.Card == nil {
		t.Errorf("got %v", sent)
	}
	messages[0].MustMention = true
	if _, err := f.send(f.place, messages...); !errors.Is(err, ErrMention) {
		t.Errorf("got %v", err)
	}
	f.expect("done")
}

func TestTheAuditIsAnsweredByMaskingOnceAndThenByOneNotice(t *testing.T) {
	f := newFixture(t)
	f.Configure(func(r *sim.Rules) { r.Audit = true })
	sent := f.mustSend(f.place, markdown("Author: Ann <ann_b@example.com>, 13812345678")...)
	if !strings.Contains(sent.Text, "Author: Ann <•••>, •••") || !strings.Contains(sent.Text, "were left out") {
		t.Errorf("got %v", sent)
	}

	f.Inject(sim.Fault{Containing: "classified", Code: 230028})
	long := markdown(strings.Repeat("classified "+strings.Repeat("x", 1000)+"\n\n", 50))
	before := len(f.Calls(sim.Reply))
	f.post(f.place, long...)
	f.expect("Author", "content audit refused")
	if calls := len(f.Calls(sim.Reply)) - before; len(long) < 2 || calls != len(long)+1 || len(f.Calls(sim.UploadFile)) > 0 {
		t.Errorf("%d parts took %d calls: the content was offered again", len(long), calls)
	}
}

func TestAfterARecallTheAnswerStaysInItsTopic(t *testing.T) {
	f := newFixture(t)
	recall := func(m sim.Message) {
		if err := f.Recall(m.ID); err != nil {
			t.Fatal(err)
		}
	}
	inTopic := func(m sim.Message) sim.Message {
		if m.ThreadID != f.opener.ThreadID {
			t.Fatalf("spilled: %v", m)
		}
		return m
	}
	followUp := f.Reply(f.ann, f.opener, "more")
	first := f.mustSend(f.place, Text("first"))
	recall(f.opener)
	second := inTopic(f.mustSend(f.place, Text("by our own message")))
	recall(first)
	recall(second)
	third := inTopic(f.mustSend(f.place, Text("by a message from the list")))
	if len(f.gone) > 0 {
		t.Fatal("the topic was called gone")
	}

	recall(third)
	recall(followUp)
	if _, err := f.send(f.place, Text("nowhere")); !errors.Is(err, ErrGone) || <-f.gone != f.place {
		t.Errorf("got %v", err)
	}
	if calls := f.Calls(sim.Send); len(calls) > 0 {
		t.Errorf("posted to the chat: %v", calls)
	}
}

func TestInAChatARecalledQuoteIsLeftOut(t *testing.T) {
	f := newFixture(t)
	group := f.AddChat("Ops", sim.Group, f.ann, f.bot)
	place, asked := Place{App: f.bot.AppID, Chat: group.ID}, f.Say(f.ann, group, "hi")
	if sent := f.mustSend(place, Message{Text: "quoting", Quote: asked.ID}); sent.ParentID != asked.ID || sent.ThreadID != "" {
		t.Errorf("got %v", sent)
	}
	if err := f.Recall(asked.ID); err != nil {
		t.Fatal(err)
	}
	if sent := f.mustSend(place, Message{Text: "plain", Quote: asked.ID}); sent.ParentID != "" {
		t.Errorf("got %v", sent)
	}
}

func TestWhereThreadsAreRefusedItRepliesWithoutOne(t *testing.T) {
	f := newFixture(t)
	f.Inject(sim.Fault{Containing: `"reply_in_thread":true`, Code: 230071})
	f.post(f.place, Text("anyway"))
	f.expect("anyway")
}
