package texts

// Why a message has no answer.
var (
	TurnEmpty     = Text{Zh: "这一轮结束了，但 CLI 没有给出回答。", En: "The turn ended, but the CLI gave no answer."}
	TurnDisplaced = Text{Zh: "CLI 还没回答这条消息就开始处理下一条了。如仍需要，请重新发送。", En: "The CLI went on to the next prompt without answering this one. Send it again if you still need it."}
	TurnStopped   = Text{Zh: "已停止。", En: "Stopped."}
	TurnFailed    = Text{Zh: "这一轮失败了：", En: "The turn failed:"}
	TurnCutOff    = Text{Zh: "这一轮被中断：%s。它不会自动重跑；请先确认已经做到哪一步，再让它继续。", En: "The turn was cut off: %s. It will not run again by itself; check how far it got, then ask it to go on."}
	CommandDone   = Text{Zh: "已执行 %s", En: "Ran %s"}
	Unconfirmed   = Text{Zh: "无法确认 CLI 收到了「%s」。为避免重复执行，没有再次输入；请查看终端，必要时重新发送。", En: "Could not confirm that the CLI received “%s”. It was not typed again, so that it cannot run twice; check the terminal and resend it if needed."}
	NotTyped      = Text{Zh: "没能把「%s」输入到 CLI，它没有被执行。请查看终端或 /restart 后重新发送。", En: "Could not type “%s” into the CLI, so it did not run. Check the terminal or /restart, then send it again."}
	Withdrawn     = Text{Zh: "消息已撤回，没有执行。", En: "The message was recalled, and did not run."}
	SenderRevoked = Text{Zh: "发送者已不能再使用这个机器人，消息没有执行。", En: "Its sender may no longer talk to this bot, so the message did not run."}
	PromptRefused = Text{Zh: "CLI 配置里的 hook 拒绝了这条消息，它没有执行。", En: "A hook in the CLI's settings refused the message, so it did not run."}
	InputDamaged  = Text{Zh: "一条等待中的消息的存档已损坏，它没有执行。请重新发送。", En: "The stored copy of a waiting message is damaged, so it did not run. Send it again."}
	ClosedUnheard = Text{Zh: "会话已关闭，还有 %d 条消息没有得到回答。", En: "The session was closed with %d message(s) unanswered."}
)

// How a notice names a message, and changes that came too late for one.
var (
	Quoted          = Text{Zh: "「%s」", En: "“%s”"}
	AboutMessage    = Text{Zh: "消息：%s", En: "Message: %s"}
	RecalledTooLate = Text{Zh: "撤回得太晚：CLI 已经收下了「%s」。可以用 /stop 停止它。", En: "Recalled too late: the CLI has already taken “%s”. /stop stops it."}
	EditedTooLate   = Text{Zh: "编辑得太晚：CLI 已经收下了「%s」编辑前的内容。请把改动作为新消息发送。", En: "Edited too late: the CLI has already taken “%s” as it was before. Send the change as a new message."}
)

// What cut a turn off.
var (
	CauseExited    = Text{Zh: "CLI 退出了（%s）", En: "the CLI exited (%s)"}
	CauseGone      = Text{Zh: "CLI 所在的终端不存在了", En: "the CLI's terminal is gone"}
	CauseRestarted = Text{Zh: "CLI 被重启了", En: "the CLI was restarted"}
	ExitStatus     = Text{Zh: "退出码 %d", En: "status %d"}
	ExitSignal     = Text{Zh: "信号 %s", En: "signal %s"}
)

// The life of a CLI.
var (
	UnknownCLI        = Text{Zh: "不认识 cliId %q，可用的有 %v。", En: "Unknown cliId %q; the known ones are %v."}
	MissingCLI        = Text{Zh: "在 PATH 里找不到 %s。请安装它，或在 bots.json 里设置 cliPathOverride。", En: "%s is not on the PATH. Install it, or set cliPathOverride in bots.json."}
	MissingDir        = Text{Zh: "工作目录 %s 不存在。请创建它，或用 /cd 换一个。", En: "The working directory %s does not exist. Create it, or choose another with /cd."}
	MissingBackend    = Text{Zh: "终端后端 %s 不可用。请安装 tmux，或在 bots.json 里把 backendType 设为 pty。", En: "The terminal back end %s is not available. Install tmux, or set backendType to pty in bots.json."}
	LaunchFailed      = Text{Zh: "CLI 没能启动：%s 消息已保留，发送下一条消息或 /restart 时会再试。", En: "The CLI could not start: %s Waiting messages are kept; the next message or /restart tries again."}
	CrashLoop         = Text{Zh: "CLI 连续退出了 %d 次，已停止重启，最后一次：%s。等待中的消息已保留，发送下一条消息或 /restart 时会再试。", En: "The CLI ended %d times in a row and is no longer being restarted; last, %s. Waiting messages are kept; the next message or /restart tries again."}
	ContextLost       = Text{Zh: "无法恢复之前的对话，已开始新对话，之前的上下文不在了。", En: "The earlier conversation could not be resumed. A new one has begun, without its context."}
	NoTmux            = Text{Zh: "没有可用的 tmux，CLI 运行在普通终端里，botmux 重启时它会随之结束。", En: "tmux is not available, so the CLI runs in a plain terminal and ends when botmux restarts."}
	NoBypassAsRoot    = Text{Zh: "%s 以 root 运行时不允许跳过审批，因此会用按钮向你确认。", En: "%s refuses to skip approvals as root, so it will ask through buttons."}
	ScreenFallback    = Text{Zh: "读不到 %s 的对话记录，接下来的回答取自终端画面，格式可能不完整。", En: "The transcript of %s cannot be read, so answers now come from its screen and may lose their format."}
	OutOfSight        = Text{Zh: "暂时读不到 CLI 的终端或对话记录。消息已保留，botmux 会一直重试。原因：", En: "The CLI's terminal or transcript cannot be read for now. Messages are kept, and botmux keeps trying. The cause:"}
	DiskFull          = Text{Zh: "磁盘已满，CLI 暂时无法启动。消息已保留，腾出空间后会自动执行。", En: "The disk is full, so the CLI cannot start for now. Messages are kept, and run once there is room."}
	WrapperLost       = Text{Zh: "这个会话用的是 %s，而 wrapperCli 现在是给另一个 CLI 的。请把 cliId 改回去，或 /close 后重新开始。", En: "This session runs %s, and wrapperCli is now for another CLI. Change cliId back, or /close and start again."}
	ApprovalsTurnedOn = Text{Zh: "已开启审批。CLI 会在下一轮之前重新启动，之后会用按钮向你确认。", En: "Approvals have been turned on. The CLI is relaunched before the next turn, and then asks through buttons."}
	AdoptedCLIEnded   = Text{Zh: "接入的 CLI 已经退出，连接随之断开。", En: "The adopted CLI has exited, so it is disconnected."}
)

// Why a session refuses.
var (
	SessionNotFound  = Text{Zh: "找不到这个会话。", En: "There is no such session."}
	SessionIsClosed  = Text{Zh: "会话已关闭。", En: "The session is closed."}
	SessionIsDamaged = Text{Zh: "这个会话的记录无法使用，已被单独保存，详见 botmux doctor。请发送 /close 关闭它，然后重新开始。", En: "This session's record cannot be used, and has been set aside: see botmux doctor. Send /close, then start again."}
	SessionNotClosed = Text{Zh: "会话没有关闭。", En: "The session is not closed."}
	SessionIsAdopted = Text{Zh: "接入的会话不支持这个操作：那个 CLI 不归 botmux 管理。", En: "Not possible for an adopted session: botmux does not own that CLI."}
	SessionIsAsleep  = Text{Zh: "CLI 当前没有运行，发一条消息即可唤醒。", En: "No CLI is running; a message wakes it."}
	SessionIsBusy    = Text{Zh: "CLI 正在工作，或输入框里还有内容。请等它空闲后再试。", En: "The CLI is working, or has text in its input box. Try again when it is idle."}
	NotAdopted       = Text{Zh: "这不是接入的会话。", En: "This is not an adopted session."}
	NoConversationID = Text{Zh: "还不知道这个 CLI 的对话 ID，无法接管。请先发一条消息。", En: "The CLI's conversation is not known yet, so it cannot be taken over. Send it a message first."}
	OtherFiles       = Text{Zh: "无法接管：那个 CLI 的 %s 与这个机器人的不同，新进程会找不到它的对话，或丢掉它的限制。可在 bots.json 的 env 里设成一样的。", En: "Cannot take over: that CLI has another %s than this bot, so a new process would lose its conversation or its restrictions. Set the same under env in bots.json."}
	CannotCarry      = Text{Zh: "无法接管：那个 CLI 启动时带了 %s，新进程无法沿用它的限制。", En: "Cannot take over: that CLI was started with %s, whose restrictions a new process would lose."}
	NothingRunning   = Text{Zh: "当前没有正在进行的任务。", En: "Nothing is running."}
	MovedOn          = Text{Zh: "这张卡片已过期：终端里的内容已经变了，没有按下任何键。", En: "This card is out of date: the terminal has moved on, and no key was pressed."}
	TextTooLong      = Text{Zh: "消息太长：上限是 %d KB。请改为发送文件。", En: "The message is too long: the limit is %d KB. Send it as a file instead."}
	TooManyWaiting   = Text{Zh: "这个话题里已有 %d 条消息在排队，达到上限。请等它们处理完再发。", En: "%d messages are waiting in this topic, which is the limit. Send more once they are done."}
)

// AdoptOpenElsewhere is why a CLI cannot be taken over.
var AdoptOpenElsewhere = Text{
	Zh: "无法接管：进程 %d 也打开着同一段对话，请先退出它。",
	En: "Cannot take over: process %d has the same conversation open. Quit it first.",
}

// ProjectGone says that a session's directory has been removed.
var ProjectGone = Text{Zh: "目录 %s 已经不存在了。请用 /repo 换一个，再重新发送消息。", En: "The directory %s no longer exists. Choose another with /repo, and send your message again."}
