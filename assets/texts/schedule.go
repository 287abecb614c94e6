package texts

// Scheduled tasks.
var (
	TaskNotFound      = Text{Zh: "没有编号为 %s 的定时任务，请先列出任务看看编号", En: "no scheduled task has the id %s; list the tasks to see their ids"}
	TaskExists        = Text{Zh: "已经有编号为 %s 的定时任务了", En: "a scheduled task already has the id %s"}
	TaskNoPrompt      = Text{Zh: "定时任务要写明做什么", En: "a scheduled task needs a prompt"}
	TaskPromptTooLong = Text{Zh: "任务内容不能超过 %d KB", En: "a task's prompt is limited to %d KB"}
	TaskNameTooLong   = Text{Zh: "任务名称不能超过 %d 个字", En: "a task's name is limited to %d characters"}
	TaskBadTimes      = Text{Zh: "执行次数不能是负数", En: "the number of runs cannot be negative"}
	NoSuchBot         = Text{Zh: "bots.json 里没有可用的机器人 %s", En: "bots.json has no working bot %q"}
	TaskBadChat       = Text{Zh: "「%s」不是群的 ID，群 ID 以 oc_ 开头", En: "%q is not a chat id, which begins with oc_"}
	TaskBadRoot       = Text{Zh: "「%s」不是这个群里一条消息的 ID，消息 ID 以 om_ 开头", En: "%q is not the id of a message in that chat, which begins with om_"}

	TaskMissed = Text{Zh: "⏰ 定时任务「%s」[%s] 错过了 %s 的执行：当时 botmux 没有运行。之后会照常执行。", En: "⏰ The scheduled task \"%s\" [%s] missed its run at %s, when botmux was not running. It carries on as planned."}
	TaskFailed = Text{Zh: "⏰ 定时任务「%s」[%s] 没能执行：%s", En: "⏰ The scheduled task \"%s\" [%s] could not run: %s"}
)
