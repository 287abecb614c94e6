package texts

// Background work and waiting messages.
var (
	TaskShell       = Text{"后台命令", "Background shell"}
	TaskAgent       = Text{"后台 agent", "Background agent"}
	TaskTimer       = Text{"CLI 的定时提醒", "The CLI's timer"}
	TaskOther       = Text{"后台任务", "Background task"}
	TaskNamed       = Text{"%s：%s", "%s: %s"}
	TaskEnded       = Text{"%s已结束", "%s ended"}
	TaskUnreported  = Text{"%s 不会自己汇报结果。想知道的话，在这里问它。", "%s does not report on it by itself. Ask here for the result."}
	CardDrop        = Text{"丢弃", "Drop"}
	CardDropRest    = Text{"丢弃其余 %d 条", "Drop the other %d"}
	MessageDropped  = Text{"已丢弃，没有执行。", "Dropped. It did not run."}
	DroppedTooLate  = Text{"没来得及丢弃：CLI 已经收下了「%s」。可以用 /stop 停止它。", "Dropped too late: the CLI has already taken “%s”. /stop stops it."}
	NoLongerWaiting = Text{"已经不在排队了。正在执行的可以用 /stop 停止。", "That no longer waits. /stop stops what is running."}
	NotYourMessage  = Text{"只有发送者和管理员可以丢弃这条消息。", "Only its sender or an operator may drop this message."}
)

// Stored conversations.
var (
	ConversationIsOpen = Text{"这段对话正在会话「%s」里进行，不能同时打开两次。可以在那里用 /fork 分叉。", "This conversation goes on in the session “%s”, and is never opened twice. /fork there opens a copy."}
	CannotList         = Text{"botmux 无法列出 %s 保存的对话。", "botmux cannot list the conversations that %s has stored."}
)
