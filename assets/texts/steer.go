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
	HelpCard         = Text{Zh: "重新发出实时卡片", En: "Post the live card again"}

	NoSessionHere     = Text{Zh: "这里没有会话。发一条消息即可开始。", En: "There is no session here. A message starts one."}
	Stopping          = Text{Zh: "正在停止。", En: "Stopping."}
	Restarting        = Text{Zh: "正在重启 CLI，对话会保留。", En: "Restarting the CLI. The conversation is kept."}
	SessionReopened   = Text{Zh: "会话已恢复，发消息即可接着聊。", En: "The session is open again. The next message carries on the conversation."}
	NewerSessionHere  = Text{Zh: "这里已经有一个新的会话，请先用 /close 关闭它。", En: "There is a newer session here. Close it with /close first."}
	CardSentPrivately = Text{Zh: "卡片已私聊发给你。", En: "The card is in your direct messages."}

	StatusReport     = Text{Zh: "会话：%s\n状态：%s\n目录：%s\n上次活动：%s 前", En: "Session: %s\nState: %s\nDirectory: %s\nLast active: %s ago"}
	StatusProcess    = Text{Zh: "CLI：%s（pid %d），已运行 %s", En: "CLI: %s (pid %d), up for %s"}
	StatusVersion    = Text{Zh: "已安装的版本：%s", En: "Installed version: %s"}
	StatusWaiting    = Text{Zh: "排队中的消息：%d", En: "Messages waiting: %d"}
	StatusLink       = Text{Zh: "只读终端：%s", En: "Read-only terminal: %s"}
	StatusSessions   = Text{Zh: "这个机器人的活跃会话：%d", En: "This bot's open sessions: %d"}
	StatusRunning    = Text{Zh: "工作中", En: "working"}
	StatusNeedsInput = Text{Zh: "等待确认", En: "waiting for an answer"}
	StatusIdle       = Text{Zh: "就绪", En: "ready"}
	StatusAsleep     = Text{Zh: "已休眠，下一条消息会唤醒", En: "asleep until the next message"}
)
