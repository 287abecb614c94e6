package schedules

import "botmux/assets/texts"

// Scheduled tasks.
var (
	taskChatUnreachable = texts.Text{Zh: "机器人 %s 访问不了群 %s，请先把它拉进群（%v）", En: "the bot %s cannot reach the chat %s; add it to the chat first (%v)"}
	taskTopicGone       = texts.Text{Zh: "它所在的话题已被删除。下次执行会另开一个话题；要现在补上，请发送 /schedule run 加任务编号", En: "its topic was deleted. The next run opens a new one; to run it now, send /schedule run with its id"}
	taskStillOpening    = texts.Text{Zh: "上一次执行还在等飞书响应", En: "its last run is still waiting for Feishu"}
	taskFiring          = texts.Text{Zh: "⏰ 定时任务「%s」[%s] 开始执行", En: "⏰ Running the scheduled task \"%s\" [%s]"}
	taskFiringElsewhere = texts.Text{Zh: "⏰ 定时任务「%s」[%s] 正在另一个群里执行", En: "⏰ The scheduled task \"%s\" [%s] is running in another chat"}
)

// The /schedule command.
var (
	taskUsage  = texts.Text{Zh: "<时间> <任务内容>", En: "<when> <prompt>"}
	taskHelp   = texts.Text{Zh: "添加定时任务；另有 list、edit、remove、pause、resume、run", En: "Schedule a task; also list, edit, remove, pause, resume and run"}
	taskManual = texts.Text{
		Zh: "添加：/schedule 每天9:00 检查昨天的报警\n时间还可以写成：工作日18:30、每周一三五9点、每30分钟、明天下午3点、2小时后、0 9 * * 1-5\n管理：/schedule list，以及 remove、pause、resume、run 加编号\n修改：/schedule edit 编号 新的时间 [新的内容]",
		En: "Add: /schedule every day at 9:00 check yesterday's alerts\nOther times: weekdays at 18:30, every Monday at 9, every 30m, tomorrow at 3pm, in 2 hours, 0 9 * * 1-5\nManage: /schedule list, and remove, pause, resume or run with an id\nChange: /schedule edit ID new time [new prompt]",
	}
	taskNeedsID    = texts.Text{Zh: "请写上任务编号，例如 /schedule %s 1a2b3c4d。编号可以用 /schedule list 查看。", En: "Give the task's id, as in /schedule %s 1a2b3c4d. /schedule list shows the ids."}
	taskListTitle  = texts.Text{Zh: "定时任务（%d）", En: "Scheduled tasks (%d)"}
	taskListEmpty  = texts.Text{Zh: "这里还没有定时任务。\n%s", En: "There are no scheduled tasks here.\n%s"}
	taskAdded      = texts.Text{Zh: "已添加定时任务", En: "Task scheduled"}
	taskEdited     = texts.Text{Zh: "已修改定时任务", En: "Task changed"}
	taskResumed    = texts.Text{Zh: "已启用定时任务", En: "Task resumed"}
	taskRemoved    = texts.Text{Zh: "已删除定时任务「%s」[%s]。", En: "Removed the task \"%s\" [%s]."}
	taskPaused     = texts.Text{Zh: "已暂停定时任务「%s」[%s]。", En: "Paused the task \"%s\" [%s]."}
	taskStarted    = texts.Text{Zh: "已触发定时任务「%s」[%s]，结果会发到它自己的话题里。", En: "Started the task \"%s\" [%s]. The answer goes to its own topic."}
	taskRule       = texts.Text{Zh: "规则：%s（%s）", En: "Rule: %s (%s)"}
	taskNext       = texts.Text{Zh: "接下来：%s", En: "Next: %s"}
	taskLast       = texts.Text{Zh: "上次：%s %s", En: "Last: %s %s"}
	taskPrompt     = texts.Text{Zh: "内容：%s", En: "Prompt: %s"}
	taskDir        = texts.Text{Zh: "目录：%s", En: "Directory: %s"}
	taskInNewTopic = texts.Text{Zh: "每次执行都新开一个话题", En: "Each run opens a new topic"}
	taskIsPaused   = texts.Text{Zh: "⏸️ 已暂停", En: "⏸️ Paused"}
	taskIsDone     = texts.Text{Zh: "✔️ 已结束", En: "✔️ Done"}
	taskRanFine    = texts.Text{Zh: "已执行", En: "ran"}
	taskRanMissed  = texts.Text{Zh: "已错过", En: "missed"}
	taskRanFailed  = texts.Text{Zh: "失败：%s", En: "failed: %s"}
)
