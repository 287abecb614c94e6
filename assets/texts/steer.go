package texts

// The commands and buttons that act on a session.
var (
	HelpTitle        = Text{Zh: "botmux 命令", En: "botmux commands"}
	HelpForOperators = Text{Zh: "管理员可用", En: "For operators"}
	HelpPassthrough  = Text{Zh: "以下命令会原样交给 CLI：%s", En: "These go to the CLI as they are: %s"}
	UsageTopic       = Text{Zh: "<内容>", En: "<text>"}
	HelpTopic        = Text{Zh: "新开一个话题和会话", En: "Open a new topic with a session of its own"}
	HelpHelp         = Text{Zh: "显示这份列表", En: "Show this list"}
	HelpStatus       = Text{Zh: "查看当前会话", En: "Describe this session"}
	HelpStop         = Text{Zh: "停止正在进行的这一轮", En: "Stop the running turn"}
	HelpRestart      = Text{Zh: "重启 CLI，保留对话", En: "Restart the CLI and keep the conversation"}
	HelpClose        = Text{Zh: "关闭会话", En: "Close this session"}
	HelpScreen       = Text{Zh: "发出终端当前的画面", En: "Post what the terminal shows"}
	HelpCard         = Text{Zh: "重新发出实时卡片", En: "Post the live card again"}

	NoSessionHere     = Text{Zh: "这里没有会话。发一条消息即可开始。", En: "There is no session here. A message starts one."}
	Stopping          = Text{Zh: "正在停止。", En: "Stopping."}
	Restarting        = Text{Zh: "正在重启 CLI。", En: "Restarting the CLI."}
	SessionReopened   = Text{Zh: "会话已恢复，发消息即可接着聊。", En: "The session is open again. The next message carries on the conversation."}
	NewerSessionHere  = Text{Zh: "这里已经有一个新的会话，请先用 /close 关闭它。", En: "There is a newer session here. Close it with /close first."}
	CardLeftBehind    = Text{Zh: "这个会话已接力到别处，请使用那里的卡片。", En: "This session has been relayed elsewhere. Use its cards there."}
	CardSentPrivately = Text{Zh: "卡片已私聊发给你。", En: "The card is in your direct messages."}

	CommandRunsOn = Text{
		Zh: "%s 后面需要一个空格，所以这条消息没有执行，也没有发给 CLI。如果不是命令，请在前面加几个字再发。",
		En: "%s needs a space after it, so this was neither run nor sent to the CLI. If it is no command, put a word before it.",
	}
	CommandTakesOneLine = Text{
		Zh: "%s 只能写一行，所以这条消息没有执行，也没有发给 CLI。请写成一行再发；如果不是命令，请在前面加几个字。",
		En: "%s takes one line, so this was neither run nor sent to the CLI. Send it on one line or, if it is no command, put a word before it.",
	}
	CommandHasPlaceholder = Text{
		Zh: "%s 后面有像占位符的 <…>，所以这条消息没有执行，也没有发给 CLI。请去掉尖括号再发；如果不是命令，请在前面加几个字。",
		En: "%s is followed by a <placeholder>, so this was neither run nor sent to the CLI. Leave out the angle brackets or, if it is no command, put a word before it.",
	}

	ScreenTitle  = Text{Zh: "终端画面 · %s", En: "Screen · %s"}
	ScreenBlank  = Text{Zh: "终端上现在没有内容。", En: "The terminal shows nothing just now."}
	ScreenAsleep = Text{Zh: "CLI 没有在运行，所以没有画面。下一条消息会唤醒它。", En: "The CLI is not running, so there is no screen. The next message wakes it."}

	StatusApprovalsOn   = Text{Zh: "审批：开启", En: "Approvals: on"}
	StatusApprovalsOff  = Text{Zh: "审批：关闭", En: "Approvals: off"}
	StatusApprovalsSoon = Text{Zh: "审批：关闭，下一轮开始前开启", En: "Approvals: off, and on before the next turn"}
	StatusApprovalsOwn  = Text{Zh: "审批：按 CLI 启动时的设置", En: "Approvals: as the CLI was started"}
	StatusReport        = Text{Zh: "会话：%s\n状态：%s\n目录：%s\n上次活动：%s 前", En: "Session: %s\nState: %s\nDirectory: %s\nLast active: %s ago"}
	StatusProcess       = Text{Zh: "CLI：%s（pid %d），已运行 %s", En: "CLI: %s (pid %d), up for %s"}
	StatusVersion       = Text{Zh: "已安装的版本：%s", En: "Installed version: %s"}
	StatusWaiting       = Text{Zh: "排队中的消息：%d", En: "Messages waiting: %d"}
	StatusLink          = Text{Zh: "只读终端：%s", En: "Read-only terminal: %s"}
	StatusSessions      = Text{Zh: "这个机器人的活跃会话：%d", En: "This bot's open sessions: %d"}
	StatusRunning       = Text{Zh: "工作中", En: "working"}
	StatusNeedsInput    = Text{Zh: "等待确认", En: "waiting for an answer"}
	StatusIdle          = Text{Zh: "就绪", En: "ready"}
	StatusAsleep        = Text{Zh: "已休眠，下一条消息会唤醒", En: "asleep until the next message"}
)
