package e2e

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/store/config"
)

func TestDoctorHearsOfAClickAndOfAFormThatHasOnlyItsNameThroughTheDaemon(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	w.Configure(func(rules *sim.Rules) { rules.SubmitsNameOnly = true })
	var said strings.Builder
	doctor := w.command("doctor", "--live", w.group.ID, "--wait", patience.String())
	doctor.Stdout = &said
	must(t, doctor.Start())
	card := w.Wait(sim.WithButton("提交"))
	w.Click(w.ann, card, "点一下")
	w.Submit(w.ann, card, "提交", map[string]any{"text": "hi"})
	err := doctor.Wait()
	for _, want := range []string{"send a DM to the owner", "receive a click", "receive a form with its values"} {
		expectIn(t, said.String(), "ok       botmux-claude: live: "+want)
	}
	must(t, err)
}

func TestATopicOpenedOnAQuoteKeepsItsSessionThroughAQuietMonth(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	group := w.AddChat("Plain", sim.Group, w.ann, w.AddUser("Bob"), w.bot)
	quoted := w.Say(w.ann, group, "it broke")
	opener := w.Quote(w.ann, quoted, "@Claude /t [[say looking]]")
	thread := w.answer(opener, "looking").ThreadID
	w.settled(opener)
	w.stop()

	db, err := store.Open(config.Home{Dir: w.home}.Database())
	must(t, err)
	later := time.Now().AddDate(0, 0, 31)
	must(t, errors.Join(
		db.Update(func(tx *store.Tx) error { return topic.Prune(tx, later) }), outbox.PruneUnused(db, later, topic.Find), db.Close()))
	w.start()

	// Feishu may give a reply in such a topic the quoted message as its root.
	content, _ := json.Marshal(map[string]string{"text": "[[say still here]]"})
	w.Emit(w.bot, "im.message.receive_v1", map[string]any{
		"sender": map[string]any{"sender_id": map[string]any{"open_id": w.ann.OpenID(w.bot)}, "sender_type": "user"},
		"message": map[string]any{
			"message_id": "om_later", "chat_id": group.ID, "chat_type": "group", "root_id": quoted.ID, "parent_id": quoted.ID, "thread_id": thread,
			"create_time": strconv.FormatInt(time.Now().UnixMilli(), 10), "message_type": "text", "content": string(content),
		},
	})
	w.answer(opener, "still here")
	expect(t, "sessions", len(w.panes()), 1)
}

func TestWhatAnAgentSendsIsAtMostTenCardsAndAFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	opener := w.open(`[[run yes -- '- <a> & <b>' | head -n 20000 | botmux send --no-mention]] [[say sent]]`)
	w.answer(opener, "sent")
	expect(t, "cards", w.answers(opener, "- <a> & <b>\n- <a>"), 10)
	expect(t, "files", len(w.Messages(sim.Under(opener), func(m sim.Message) bool { return m.Type == "file" })), 1)
}
