package texts

// Scheduled tasks.
var (
	TaskNotFound        = Text{Zh: "没有编号为 %s 的定时任务，请先列出任务看看编号", En: "no scheduled task has the id %s; list the tasks to see their ids"}
	TaskExists          = Text{Zh: "已经有编号为 %s 的定时任务了", En: "a scheduled task already has the id %s"}
	TaskNoPrompt        = Text{Zh: "定时任务要写明做什么", En: "a scheduled task needs a prompt"}
	TaskPromptTooLong   = Text{Zh: "任务内容不能超过 %d KB", En: "a task's prompt is limited to %d KB"}
	TaskNameTooLong     = Text{Zh: "任务名称不能超过 %d 个字", En: "a task's name is limited to %d characters"}
	TaskBadTimes        = Text{Zh: "执行次数不能是负数", En: "the number of runs cannot be negative"}
	NoSuchBot           = Text{Zh: "bots.json 里没有可用的机器人 %s", En: "bots.json has no working bot %q"}
	TaskBadChat         = Text{Zh: "「%s」不是群的 ID，群 ID 以 oc_ 开头", En: "%q is not a chat id, which begins with oc_"}
	TaskBadRoot         = Text{Zh: "「%s」不是这个群里一条消息的 ID，消息 ID 以 om_ 开头", En: "%q is not the id of a message in that chat, which begins with om_"}
	TaskChatUnreachable = Text{Zh: "机器人 %s 访问不了群 %s，请先把它拉进群（%v）", En: "the bot %s cannot reach the chat %s; add it to the chat first (%v)"}
	TaskTopicGone       = Text{Zh: "它所在的话题已被删除。下次执行会另开一个话题；要现在补上，请发送 /schedule run 加任务编号", En: "its topic was deleted. The next run opens a new one; to run it now, send /schedule run with its id"}
	TaskStillOpening    = Text{Zh: "上一次执行还在等飞书响应", En: "its last run is still waiting for Feishu"}

	TaskFiring          = Text{Zh: "⏰ 定时任务「%s」[%s] 开始执行", En: "⏰ Running the scheduled task \"%s\" [%s]"}
	TaskFiringElsewhere = Text{Zh: "⏰ 定时任务「%s」[%s] 正在另一个群里执行", En: "⏰ The scheduled task \"%s\" [%s] is running in another chat"}
	TaskMissed          = Text{Zh: "⏰ 定时任务「%s」[%s] 错过了 %s 的执行：当时 botmux 没有运行。之后会照常执行。", En: "⏰ The scheduled task \"%s\" [%s] missed its run at %s, when botmux was not running. It carries on as planned."}
	TaskFailed          = Text{Zh: "⏰ 定时任务「%s」[%s] 没能执行：%s", En: "⏰ The scheduled task \"%s\" [%s] could not run: %s"}
)

// The /schedule command.
var (
	TaskUsage  = Text{Zh: "<时间> <任务内容>", En: "<when> <prompt>"}
	TaskHelp   = Text{Zh: "添加定时任务；另有 list、edit、remove、pause、resume、run", En: "Schedule a task; also list, edit, remove, pause, resume and run"}
	TaskManual = Text{
		Zh: "添加：/schedule 每天9:00 检查昨天的报警\n时间还可以写成：工作日18:30、每周一三五9点、每30分钟、明天下午3点、2小时后、0 9 * * 1-5\n管理：/schedule list，以及 remove、pause、resume、run 加编号\n修改：/schedule edit 编号 新的时间 [新的内容]",
		En: "Add: /schedule every day at 9:00 check yesterday's alerts\nOther times: weekdays at 18:30, every Monday at 9, every 30m, tomorrow at 3pm, in 2 hours, 0 9 * * 1-5\nManage: /schedule list, and remove, pause, resume or run with an id\nChange: /schedule edit ID new time [new prompt]",
	}
	TaskNeedsID = Text{Zh: "请写上任务编号，例如 /schedule %s 1a2b3c4d。编号可以用 /schedule list 查看。", En: "Give the task's id, as in /schedule %s 1a2b3c4d. /schedule list shows the ids."}

	TaskListTitle = Text{Zh: "定时任务（%d）", En: "Scheduled tasks (%d)"}
	TaskListEmpty = Text{Zh: "这里还没有定时任务。\n%s", En: "There are no scheduled tasks here.\n%s"}
	TaskAdded     = Text{Zh: "已添加定时任务", En: "Task scheduled"}
	TaskEdited    = Text{Zh: "已修改定时任务", En: "Task changed"}
	TaskResumed   = Text{Zh: "已启用定时任务", En: "Task resumed"}
	TaskRemoved   = Text{Zh: "已删除定时任务「%s」[%s]。", En: "Removed the task \"%s\" [%s]."}
	TaskPaused    = Text{Zh: "已暂停定时任务「%s」[%s]。", En: "Paused the task \"%s\" [%s]."}
	TaskStarted   = Text{Zh: "已触发定时任务「%s」[%s]，结果会发到它自己的话题里。", En: "Started the task \"%s\" [%s]. The answer goes to its own topic."}

	TaskRule       = Text{Zh: "规则：%s（%s）", En: "Rule: %s (%s)"}
	TaskNext       = Text{Zh: "接下来：%s", En: "Next: %s"}
	TaskLast       = Text{Zh: "上次：%s %s", En: "Last: %s %s"}
	TaskPrompt     = Text{Zh: "内容：%s", En: "Prompt: %s"}
	TaskDir        = Text{Zh: "目录：%s", En: "Directory: %s"}
	TaskInNewTopic = Text{Zh: "每次执行都新开一个话题", En: "Each run opens a new topic"}
	TaskIsPaused   = Text{Zh: "⏸️ 已暂停", En: "⏸️ Paused"}
	TaskIsDone     = Text{Zh: "✔️ 已结束", En: "✔️ Done"}
	TaskRanFine    = Text{Zh: "已执行", En: "ran"}
	TaskRanMissed  = Text{Zh: "已错过", En: "missed"}
	TaskRanFailed  = Text{Zh: "失败：%s", En: "failed: %s"}
)
