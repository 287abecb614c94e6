package sim_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"

	"botmux/lark/sim"
)

func cardOf(elements ...object) object {
	return object{
		"schema": "2.0", "config": object{"update_multi": true},
		"header": object{"template": "blue", "title": plain("Title")}, "body": object{"elements": elements},
	}
}

func plain(text string) object    { return object{"tag": "plain_text", "content": text} }
func markdown(text string) object { return object{"tag": "markdown", "content": text} }

func panel(elements ...object) object {
	return object{"tag": "collapsible_panel", "header": object{"title": plain("Steps")}, "elements": elements}
}

func button(label string) object {
	return object{"tag": "button", "name": label, "text": plain(label), "behaviors": []object{{"type": "callback", "value": object{"op": label}}}}
}

func with(e object, key string, value any) object {
	e[key] = value
	return e
}

func form(elements ...object) object { return object{"tag": "form", "name": "f", "elements": elements} }
func submit() object {
	return with(with(button("Send"), "form_action_type", "submit"), "value", object{"action": "send"})
}

func TestCardsThatThePlatformRejects(t *testing.T) {
	w := newWorld(t)
	const table = "|a|\n|-|\n|1|\n\n"
	for name, c := range map[string]struct {
		card object
		want string
	}{
		"size":             {cardOf(markdown(strings.Repeat("字", 10300))), "reaches its limit"},
		"200 elements":     {cardOf(slices.Repeat([]object{markdown("x")}, 199)...), "ErrCode: 11310; ErrMsg: element exceeds"},
		"four tables":      {cardOf(markdown(table+table), panel(markdown(table+table))), "table number over limit"},
		"a 1.0 tag":        {cardOf(object{"tag": "note"}), "ErrCode: 200861"},
		"an image by URL":  {cardOf(markdown("![x](https://example.com/x.png)")), "ErrCode: 200570"},
		"unknown mention":  {cardOf(markdown("<at id=ou_nobody></at>")), "ErrCode: 100290"},
		"bad element id":   {cardOf(with(markdown("x"), "element_id", "a-b")), "invalid element_id"},
		"same element id":  {cardOf(with(markdown("x"), "element_id", "a"), with(markdown("y"), "element_id", "a")), "ErrCode: 300301"},
		"six containers":   {cardOf(panel(panel(panel(panel(panel(panel(markdown("x")))))))), "nested"},
		"form in a panel":  {cardOf(panel(form(submit()))), "top level"},
		"form, no submit":  {cardOf(form(button("a"))), "no submit button"},
		"form, same names": {cardOf(form(submit(), submit())), "unique"},
		"long label":       {cardOf(button(strings.Repeat("长", 101))), "longer than 100"},
		"not shared":       {with(cardOf(markdown("x")), "config", object{"update_multi": false}), "ErrCode: 300302"},
	} {
		if r := w.bot.send(w.chat, "interactive", c.card); r.Code == 0 || !strings.Contains(r.Msg, c.want) {
			t.Errorf("%s: got %d %q, want %q", name, r.Code, r.Msg, c.want)
		}
	}
	equal(t, "messages", len(w.Messages()), 0)

	inert := "```\n" + strings.Repeat(table, 4) + "![x](y) <at id=ou_x></at>\n```\n`<at id=x>` &#60;at id=x>"
	atTheLimits := append(slices.Repeat([]object{markdown("x")}, 186), markdown(inert), panel(panel(panel(panel(panel(markdown(table+table+table)))))))
	equal(t, "a card at the limits", w.bot.send(w.chat, "interactive", cardOf(atTheLimits...)).Msg, "success")
}

func TestOnlyOwnRecentCardsCanBePatched(t *testing.T) {
	w := newWorld(t)
	codex := newBot(t, w.Feishu, "Codex")
	w.Join(w.chat, codex, w.ann)
	m := w.bot.sent(w.bot.send(w.chat, "interactive", cardOf(markdown("one"))))
	equal(t, "own card", w.bot.patch(m.ID, cardOf(markdown("a &#60; b"))).Code, 0)
	equal(t, "text", w.Wait(sim.Is(m), sim.Titled("Title")).Text, "Title\na < b")
	equal(t, "another's card", codex.patch(m.ID, cardOf(markdown("x"))).Code, 230027)
	equal(t, "a text", w.bot.patch(w.bot.sent(w.bot.say(w.chat, "x")).ID, cardOf(markdown("x"))).Code, 230001)
	w.Advance(15 * 24 * time.Hour)
	equal(t, "an old card", w.bot.renewed().patch(m.ID, cardOf(markdown("x"))).Code, 230031)
}

func TestAClickLocksTheCardUntilItIsAnswered(t *testing.T) {
	w := newWorld(t)
	m := w.bot.sent(w.bot.send(w.chat, "interactive", cardOf(button("Stop"))))
	w.bot.onClick = func(e *callback.CardActionTriggerRequest) *callback.CardActionTriggerResponse {
		equal(t, "operator", e.Operator.OpenID, w.ann.OpenID(w.bot.App))
		equal(t, "value", e.Action.Value["op"], "Stop")
		return &callback.CardActionTriggerResponse{
			Toast: &callback.Toast{Type: "info", Content: w.bot.patch(e.Context.OpenMessageID, cardOf(markdown("x"))).Msg},
			Card:  &callback.Card{Type: "raw", Data: cardOf(markdown("stopped"))},
		}
	}
	w.bot.connect()
	if toast := w.Click(w.ann, m, "Stop"); !strings.Contains(toast.Content, "card action is lock") {
		t.Errorf("a patch during the click gave %q", toast.Content)
	}
	w.Wait(sim.Is(m), sim.Containing("stopped"))
	equal(t, "a patch after the click", w.bot.patch(m.ID, cardOf(markdown("x"))).Code, 0)
	if _, err := w.Act(t.Context(), sim.Action{By: w.ann, MessageID: m.ID, Control: m.Card.Controls[0]}); err == nil {
		t.Error("a button that is gone was clicked")
	}
}

func TestAClickIsLostWithoutAGoodAnswer(t *testing.T) {
	w := newWorld(t)
	m := w.bot.sent(w.bot.send(w.chat, "interactive", cardOf(button("Stop"))))
	click := func() int {
		_, err := w.Act(t.Context(), sim.Action{By: w.ann, MessageID: m.ID, Control: m.Card.Controls[0]})
		if refusal, ok := errors.AsType[*sim.Error](err); ok {
			return refusal.Code
		}
		return 0
	}
	equal(t, "offline", click(), 200341)
	equal(t, "kept for redelivery", w.Unacked(), 0)
	w.bot.onClick = func(*callback.CardActionTriggerRequest) *callback.CardActionTriggerResponse { return nil }
	w.bot.connect()
	equal(t, "a null answer", click(), 200672)
}

func TestFormsAndSelectsCallBackWithTheirValues(t *testing.T) {
	w := newWorld(t)
	choice := with(with(button("repo"), "tag", "select_static"), "options", []object{{"text": plain("API"), "value": "/src/api"}})
	m := w.bot.sent(w.bot.send(w.chat, "interactive", cardOf(choice, form(object{"tag": "input", "name": "note", "required": true}, submit()))))
	w.bot.onClick = func(e *callback.CardActionTriggerRequest) *callback.CardActionTriggerResponse {
		note, _ := e.Action.FormValue["note"].(string)
		return &callback.CardActionTriggerResponse{Toast: &callback.Toast{Type: "success", Content: e.Action.Option + note}}
	}
	w.bot.connect()
	equal(t, "option", w.Choose(w.ann, m, "API").Content, "/src/api")
	equal(t, "form", w.Submit(w.ann, m, "Send", object{"note": "好"}).Content, "好")
	send, _ := m.Card.Button("Send")
	for _, values := range []object{nil, {"note": strings.Repeat("x", 1001)}, {"note": "x", "other": "y"}} {
		if _, err := w.Act(t.Context(), sim.Action{By: w.ann, MessageID: m.ID, Control: send, Form: values}); err == nil {
			t.Errorf("the form was submitted with %.40v", values)
		}
	}
}
