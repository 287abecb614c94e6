package sessions

import "botmux/assets/texts"

// requestKeySent is the toast after a key's button.
var requestKeySent = texts.Text{Zh: "已按下 %s", En: "Pressed %s"}

// The commands and buttons that act on a session.
var (
	helpTitle           = texts.Text{Zh: "botmux 命令", En: "botmux commands"}
	HelpForOperators    = texts.Text{Zh: "管理员可用", En: "For operators"}
	helpPassthrough     = texts.Text{Zh: "以下命令会原样交给 CLI：%s", En: "These go to the CLI as they are: %s"}
	usageTopic          = texts.Text{Zh: "<内容>", En: "<text>"}
	helpTopic           = texts.Text{Zh: "新开一个话题和会话", En: "Open a new topic with a session of its own"}
	helpHelp            = texts.Text{Zh: "显示这份列表", En: "Show this list"}
	helpStatus          = texts.Text{Zh: "查看当前会话", En: "Describe this session"}
	helpStop            = texts.Text{Zh: "停止正在进行的这一轮", En: "Stop the running turn"}
	helpRestart         = texts.Text{Zh: "重启 CLI，保留对话", En: "Restart the CLI and keep the conversation"}
	helpClose           = texts.Text{Zh: "关闭会话", En: "Close this session"}
	helpScreen          = texts.Text{Zh: "发出终端当前的画面", En: "Post what the terminal shows"}
	helpCard            = texts.Text{Zh: "重新发出实时卡片", En: "Post the live card again"}
	stopping            = texts.Text{Zh: "正在停止。", En: "Stopping."}
	restarting          = texts.Text{Zh: "正在重启 CLI。", En: "Restarting the CLI."}
	cardSentPrivately   = texts.Text{Zh: "卡片已私聊发给你。", En: "The card is in your direct messages."}
	screenTitle         = texts.Text{Zh: "终端画面 · %s", En: "Screen · %s"}
	screenBlank         = texts.Text{Zh: "终端上现在没有内容。", En: "The terminal shows nothing just now."}
	ScreenAsleep        = texts.Text{Zh: "CLI 没有在运行，所以没有画面。下一条消息会唤醒它。", En: "The CLI is not running, so there is no screen. The next message wakes it."}
	StatusApprovalsOn   = texts.Text{Zh: "审批：开启", En: "Approvals: on"}
	StatusApprovalsOff  = texts.Text{Zh: "审批：关闭", En: "Approvals: off"}
	statusApprovalsSoon = texts.Text{Zh: "审批：关闭，下一轮开始前开启", En: "Approvals: off, and on before the next turn"}
	statusApprovalsOwn  = texts.Text{Zh: "审批：按 CLI 启动时的设置", En: "Approvals: as the CLI was started"}
	statusReport        = texts.Text{Zh: "会话：%s\n状态：%s\n目录：%s\n上次活动：%s 前", En: "Session: %s\nState: %s\nDirectory: %s\nLast active: %s ago"}
	statusProcess       = texts.Text{Zh: "CLI：%s（pid %d），已运行 %s", En: "CLI: %s (pid %d), up for %s"}
	statusTitle         = texts.Text{Zh: "标题：%s", En: "Title: %s"}
	statusModel         = texts.Text{Zh: "模型：%s", En: "Model: %s"}
	statusMode          = texts.Text{Zh: "模式：%s", En: "Mode: %s"}
	statusVersion       = texts.Text{Zh: "已安装的版本：%s", En: "Installed version: %s"}
	statusWaiting       = texts.Text{Zh: "排队中的消息：%d", En: "Messages waiting: %d"}
	statusLink          = texts.Text{Zh: "只读终端：%s", En: "Read-only terminal: %s"}
	statusSessions      = texts.Text{Zh: "这个机器人的活跃会话：%d", En: "This bot's open sessions: %d"}
	statusRunning       = texts.Text{Zh: "工作中", En: "working"}
	statusNeedsInput    = texts.Text{Zh: "等待确认", En: "waiting for an answer"}
	statusIdle          = texts.Text{Zh: "就绪", En: "ready"}
	statusAsleep        = texts.Text{Zh: "已休眠，下一条消息会唤醒", En: "asleep until the next message"}
)

// The write link.
var (
	writeLinkTitle = texts.Text{Zh: "🔑 终端操作链接", En: "🔑 Terminal write link"}
	writeLinkOpen  = texts.Text{Zh: "打开可操作终端", En: "Open writable terminal"}
	writeLinkRules = texts.Text{
		Zh: "链接只能在一个浏览器里使用，%d 分钟内未使用即失效。拿到它就能在这台机器上执行命令，请勿转发。",
		En: "The link works in one browser only, and expires if unused for %d minutes. Whoever has it can run commands on this machine: do not forward it.",
	}
	writeLinkSent    = texts.Text{Zh: "操作链接已私聊发给你。", En: "The link is in your direct messages."}
	writeLinkDelayed = texts.Text{Zh: "飞书暂时没有响应，操作链接稍后会私聊发给你。", En: "Feishu does not answer. The link will follow in a direct message."}
	writeLinkUnsent  = texts.Text{
		Zh: "没能私聊发给你，操作链接不会发到群里。请确认你在这个应用的可用范围内，然后再试一次。（%s）",
		En: "I could not message you, and the link never goes to a group. Check that the app is available to you, then try again. (%s)",
	}
)

// Background work and waiting messages.
var (
	confirmTitle = texts.Text{Zh: "还有后台任务在运行", En: "Background work is still running"}
	confirmWhy   = texts.Text{Zh: "结束 CLI 会把它们一起终止。", En: "Ending the CLI kills it."}
	confirmKeep  = texts.Text{Zh: "取消", En: "Cancel"}
	confirmKept  = texts.Text{Zh: "已取消，后台任务不受影响。", En: "Cancelled. The background work was left alone."}
	confirmedBy  = texts.Text{Zh: "%[2]s 选择了「%[1]s」。", En: "%[2]s chose “%[1]s”."}
	restartKill  = texts.Text{Zh: "仍然重启", En: "Restart anyway"}
	closeKill    = texts.Text{Zh: "仍然关闭", En: "Close anyway"}

	stillWaiting    = texts.Text{Zh: "还有 %d 条消息在排队", En: "Messages still waiting: %d"}
	stillWaitingHow = texts.Text{Zh: "它们仍会执行。丢弃时已经开始的那条会被停止。", En: "They will still run. If you drop them, one that has begun by then is stopped."}
	dropAll         = texts.Text{Zh: "全部丢弃", En: "Drop them all"}
)

// Finding and naming sessions.
var (
	usageList      = texts.Text{Zh: "[关键词]", En: "[text]"}
	helpList       = texts.Text{Zh: "列出你的会话，等你回应的在前", En: "List your sessions, those that wait for you first"}
	listTitle      = texts.Text{Zh: "你的会话", En: "Your sessions"}
	listTitleHere  = texts.Text{Zh: "你在本群的会话", En: "Your sessions in this group"}
	listNone       = texts.Text{Zh: "你没有进行中的会话。", En: "You have no open session."}
	listNoneHere   = texts.Text{Zh: "你在本群没有进行中的会话。私聊我发 /sessions 可以看到所有群里的。", En: "You have no open session in this group. /sessions in a direct message lists those of all groups."}
	listSearchHint = texts.Text{Zh: "标题、目录或群名", En: "Title, directory or group"}
	listDirect     = texts.Text{Zh: "私聊", En: "direct messages"}
	listWaits      = texts.Text{Zh: "等你回应", En: "waits for you"}
	listBackground = texts.Text{Zh: "%d 个后台任务", En: "%d in the background"}
	listOpen       = texts.Text{Zh: "打开", En: "Open"}
	listNotYours   = texts.Text{Zh: "这不是你的列表。发送 /sessions 查看你自己的。", En: "This list is not yours. Send /sessions for your own."}

	usageRename = texts.Text{Zh: "<标题>", En: "<title>"}
	helpRename  = texts.Text{Zh: "给这个会话起个名字", En: "Name this session"}
	renameHow   = texts.Text{Zh: "这个会话现在叫「%s」。请在 /rename 后面写上新标题，例如：/rename 修复登录", En: "This session is called “%s”. Put the new title after the command, as in: /rename Fix the login"}
	renamed     = texts.Text{Zh: "会话已改名为「%s」。", En: "The session is now called “%s”."}
)
