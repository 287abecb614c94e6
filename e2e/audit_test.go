package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/store/audit"
)

func TestTheAuditRecordSaysWhoDidWhatAndKeepsNoWords(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.bots[0]["disableCliBypass"] = true
	bob := w.AddUser("Bob")
	w.Join(w.group, bob, w.ann)
	w.start()
	topic := w.Say(bob, w.group, "@Claude hush [[run botmux send --no-mention hush]] [[say fini]][[say shed]]")
	w.Click(w.ann, w.Wait(sim.Under(topic), sim.WithButton("仅限一天")), "仅限一天")
	w.Click(w.ann, w.Wait(sim.Under(topic), sim.Containing("请求使用"), sim.WithButton("允许")), "允许")
	w.answer(topic, "finished")
	w.settled(topic)
	w.commandAnswers(bob, topic, "/close", "管理员")
	w.commandAnswers(w.ann, topic, "/schedule "+w.daily()+" hush", "已添加")
	w.commandAnswers(w.ann, topic, "/schedule list", "hush")
	task, id := w.onlyTask().ID, w.sessions()[0].ID
	w.botmux("schedule", "remove", task)
	w.reply(topic, "/close")
	w.Wait(sim.Under(topic), sim.Containing("由 Ann 关闭"))
	w.botmux("resume", id)
	w.botmux("delete", id)
	w.Wait(sim.Under(topic), sim.Containing("在命令行关闭"))
	w.kill()
	w.start()

	printed := w.botmux("audit", "--json")
	var entries []audit.Entry
	must(t, json.Unmarshal([]byte(printed), &entries))
	var got []string
	for _, e := range entries {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(e.Way, e.Name, e.Action, e.Subject, e.Session)), " "))
	}
	expect(t, "the record", strings.Join(got, "\n"), strings.NewReplacer("ID", id, "TASK", task, "BOB", bob.OpenID(w.bot)).Replace(
		`card Ann grant Bob BOB day
chat Bob turn ID
card Ann approve Bash ID
agent send ID
chat Ann schedule add TASK ID
cli schedule remove TASK
chat Ann close ID
cli resume ID
cli close ID`))
	expect(t, "the turn's topic", entries[1].Topic, topic.ID)
	expect(t, "it holds what was said", strings.Contains(printed, "hush"), false)
	expect(t, "lines for the last two", strings.Count(w.botmux("audit", "-n", "2"), "\n"), 3)
}
