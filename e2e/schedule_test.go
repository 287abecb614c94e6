package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/lark/feature/schedules"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
	"botmux/workflow/schedule"
)

const defaultZone = "Asia/Shanghai"

func (w *world) tasks() (tasks []schedules.Schedule) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.botmux("schedule", "list", "--json")), &tasks))
	return tasks
}

func (w *world) onlyTask() schedules.Schedule {
	w.t.Helper()
	tasks := w.tasks()
	expect(w.t, "tasks", len(tasks), 1)
	return tasks[0]
}

// farHour is an hour of the day in zone that is too far off for a task to fall due during a test.
func (w *world) farHour(zone string) string {
	w.t.Helper()
	location, err := time.LoadLocation(zone)
	must(w.t, err)
	return time.Now().In(location).Add(12 * time.Hour).Format("15:00")
}

// daily is a phrase for a task that runs every day, but not during the test.
func (w *world) daily() string { return "每天" + w.farHour(defaultZone) }

// dueSoon has a task fire by the clock in a moment, and returns when.
func (w *world) dueSoon(id string) (due time.Time) {
	w.t.Helper()
	eventually(w.t, "an edit that arrives before its own time", func() bool {
		due = time.Now().Add(2 * time.Second).Truncate(time.Second)
		_, _, status := w.try("schedule", "edit", id, "--when", due.Format(time.RFC3339))
		return status == 0
	})
	return due
}

func TestTheRealClaudeCodeAddsATaskThatFiresInItsTopic(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		w.start()
		rule := "every day at " + w.farHour(defaultZone)
		topic := w.open(`[[run botmux schedule add "` + rule + `" "feed the walrus"]]`)
		w.answer(topic, rule+" (Asia/Shanghai)")
		expect(t, "the agent was taught the command", w.lastRequest().Contains("`botmux schedule add"), true)
		cli, task := w.pane(), w.onlyTask()
		expect(t, "the task's topic", task.Target.Root, topic.ID)

		w.dueSoon(task.ID)
		notice := w.answer(topic, "开始执行")
		w.Wait(sim.Under(topic), isReply, sim.After(notice), sim.Mentioning(w.ann))
		expectIn(t, w.lastRequest().Prompt, "feed the walrus")
		expectIn(t, w.lastRequest().Prompt, "<scheduled_task")
		expect(t, "the CLI", w.pane(), cli)
	})
}

func TestAFiringWaitsBehindATurnAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic := w.open("[[wait busy]] [[say turn done]]")
	w.reach("busy")
	hour := w.farHour(defaultZone)
	w.reply(topic, "/schedule 每天"+hour+" 巡检：\n1. 磁盘 [[say task done]]")
	added := w.answer(topic, "已添加定时任务")
	task := w.onlyTask()
	for _, fact := range []string{task.ID, "每天 " + hour, "Asia/Shanghai", task.Upcoming[1].Format("2006-01-02 15:04"), w.work} {
		expectIn(t, added.Text, fact)
	}

	w.dueSoon(task.ID)
	w.answer(topic, "开始执行")
	w.kill()
	w.start()
	w.model.Release("busy")
	first := w.answer(topic, "turn done")
	w.Wait(sim.Under(topic), isReply, sim.After(first), sim.Containing("task done"))
	expect(t, "submissions", w.submissions("巡检：\n1. 磁盘"), 1)
	expect(t, "notices", w.answers(topic, "开始执行"), 1)
	expect(t, "the one-off", w.onlyTask().State, schedule.Done)
}

func TestAOneOffThatFellDueWhileDownStartsASessionInItsTopicAndDirectory(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	dir := filepath.Join(w.work, "saved")
	must(t, os.Mkdir(dir, 0o700))
	topic := w.open("/schedule 明天9点 [[run pwd]]")
	w.answer(topic, "已添加定时任务")
	id := w.onlyTask().ID
	w.botmux("schedule", "edit", id, "--workdir", "saved")
	due := w.dueSoon(id)
	w.kill()
	time.Sleep(time.Until(due))
	w.start()
	w.Wait(sim.Under(topic), isReply, sim.Containing(dir))

	w.reply(topic, "/close")
	w.Wait(sim.Under(topic), sim.WithButton("恢复会话"))
	must(t, os.Remove(dir))
	w.reply(topic, "/schedule run "+id)
	w.answer(topic, "目录 "+dir+" 不存在")
	expect(t, "notices", w.answers(topic, "开始执行"), 1)
}

func TestATaskWithNoTopicToGoToOpensOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	plain := w.AddChat("Plain", sim.Group, w.ann, w.bot)
	w.start()
	gone := w.open("/schedule " + w.daily() + " [[say moved on]] and list the reviews")
	must(t, w.Recall(w.answer(gone, "已添加定时任务").ID))
	must(t, w.Recall(gone.ID))
	w.botmux("schedule", "run", w.onlyTask().ID)
	opener := w.Wait(sim.In(w.group), sim.Containing("开始执行"))
	w.Wait(sim.Under(opener), isTurnCard, sim.Containing("list the reviews"))
	w.answer(opener, "moved on")
	expect(t, "the task's topic", w.onlyTask().Target.Root, opener.ID)

	for i, deliver := range []string{"origin", "new-topic"} {
		w.botmux("schedule", "add", "1d", "[[say by "+deliver+"]]", "--name", "n", "--chat-id", plain.ID, "--deliver", deliver)
		w.botmux("schedule", "run", w.tasks()[1+i].ID)
		answer := w.Wait(sim.In(plain), isReply, sim.Containing("by "+deliver))
		expect(t, "it is in a topic", answer.ThreadID != "", deliver == "new-topic")
	}
}

func TestAFiringIntoTheDeletedTopicOfAnOpenSessionFailsVisibly(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	gone := w.open("[[say hello]]")
	w.answer(gone, "hello")
	w.settled(gone)
	w.botmux("schedule", "add", w.daily(), "[[say moved on]]", "--chat-id", w.group.ID, "--root-msg-id", gone.ID)
	for _, message := range append(w.Messages(sim.Under(gone), sim.Not(sim.Is(gone))), gone) {
		must(t, w.Recall(message.ID))
	}
	id := w.onlyTask().ID
	w.botmux("schedule", "run", id)
	notice := w.Wait(sim.In(w.group), sim.Containing("话题已被删除"))
	expect(t, "the last run", w.onlyTask().Last.Outcome, schedule.Failed)

	w.reply(notice, "@Claude /schedule run "+id)
	w.Wait(sim.In(w.group), sim.After(notice), isReply, sim.Containing("moved on"))
	expect(t, "notices", len(w.Messages(sim.In(w.group), sim.Containing("话题已被删除"))), 1)
}

func TestATaskAimedAtAnotherChatReportsWhereItWasMade(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other := w.AddChat("Other", sim.Group, w.ann, w.bot)
	w.start()
	topic := w.open("[[run botmux schedule add 1d hello --chat-id " + other.ID + "]]")
	w.answer(topic, "Scheduled")
	w.botmux("schedule", "run", w.onlyTask().ID)
	w.answer(topic, "正在另一个群里执行")
	w.Wait(sim.In(other), isReply, sim.Containing("mock model"))
}

func TestTasksAreManagedOnlyFromTheirOwnChat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other := w.AddChat("Other", sim.TopicGroup, w.ann, w.bot)
	w.start()
	topic := w.open("/schedule every 2h *secret* plan\n<at id=all></at>")
	expect(t, "mentions", len(w.answer(topic, "*secret* plan").Mentions), 0)
	id := w.onlyTask().ID

	elsewhere := w.Say(w.ann, other, "@Claude /schedule")
	w.answer(elsewhere, "还没有定时任务")
	w.reply(elsewhere, "@Claude /schedule remove "+id)
	w.answer(elsewhere, "没有编号为")

	hour := w.farHour(defaultZone)
	for _, step := range [][2]string{
		{"每天25:00 x", "例如"}, {"edit " + id + " 明天", "例如"}, {"禁用 " + id, "已暂停定时任务"}, {"列表", "⏸️"},
		{"edit " + id + " 工作日" + hour, "每个工作日 " + hour}, {"enable [" + id + "]", "已启用"}, {"删除 " + id, "已删除"},
	} {
		asked := w.reply(topic, "@Claude /schedule "+step[0])
		w.Wait(sim.Under(topic), sim.After(asked), sim.Containing(step[1]))
	}
	expect(t, "tasks", len(w.tasks()), 0)
	expect(t, "CLIs", len(w.panes()), 0)
}

func TestTheScheduleCommandRefusesBadInputAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "TZ=America/Los_Angeles", "BOTMUX_SCHEDULE_TIMEZONE=Europe/Berlin")
	preview := w.botmux("schedule", "preview", "--json", "--now", "2027-03-27T12:00:00Z", "每天9:00 检查")
	expect(t, "the preview", strings.Join(strings.Fields(preview), ""),
		`{"kind":"cron","next":["2027-03-28T09:00:00+02:00","2027-03-29T09:00:00+02:00"],"prompt":"检查"}`)
	stdout, _, status := w.try("schedule", "preview", "--json", "每天 检查")
	expect(t, "the refusal", strings.Join(strings.Fields(stdout), ""), `{"error":"no-time"}`)
	expect(t, "its status", status, 1)

	w.start()
	chat, hour := "--chat-id="+w.group.ID, w.farHour("Europe/Berlin")
	expectIn(t, w.botmux("schedule", "add", hour, "every", "weekday", "check", "it", chat), "every weekday at "+hour+" (Europe/Berlin)")
	before := w.botmux("schedule", "list")
	id := w.onlyTask().ID
	for cause, args := range map[string][]string{
		"--chat-id":       {"add", "30m", "x"},
		"cannot reach":    {"add", "30m", "x", "--chat-id=oc_unknown"},
		"om_unknown":      {"add", "30m", "x", chat, "--root-msg-id=om_unknown"},
		"no working bot":  {"add", "30m", "x", chat, "--lark-app-id=nobody"},
		"unless it rains": {"add", "every day at 9 unless it rains", "x", chat},
		"bad-cron":        {"edit", id, "--prompt=changed", "--when=0 25 * * *"},
		"no directory":    {"edit", id, "--prompt=changed", "--workdir=missing"},
		"has the id":      {"pause", "00000000"},
	} {
		_, stderr, status := w.try(append([]string{"schedule"}, args...)...)
		expectIn(t, stderr, cause)
		expect(t, cause, status, 1)
	}
	w.env = append(w.env, "BOTMUX_WORKFLOW=1")
	_, _, status = w.try("schedule", "remove", id)
	expect(t, "in a workflow step", status, 2)
	expect(t, "the list", w.botmux("schedule", "list"), before)
}
