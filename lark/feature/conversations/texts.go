package conversations

import "botmux/assets/texts"

// /resume.
var (
	usageResume = texts.Text{Zh: "[关键词]", En: "[text]"}
	helpResume  = texts.Text{Zh: "找到以前的对话（终端里的也行），在这里接着聊", En: "Find an earlier conversation, also a terminal's, and carry it on here"}
	listSent    = texts.Text{Zh: "对话列表已私聊发给你。选中的对话会在这里继续。", En: "The list is in your direct messages. The conversation that you pick goes on here."}
	listUnsent  = texts.Text{
		Zh: "没能私聊发给你，对话列表不会发到群里。请确认你在这个应用的可用范围内，然后再试一次。",
		En: "I could not message you, and the list never goes to a group. Check that the app is available to you, then try again.",
	}
	listTitle    = texts.Text{Zh: "接着哪段对话？", En: "Which conversation?"}
	listHint     = texts.Text{Zh: "标题、目录或时间，如：登录 昨天", En: "Title, directory or time, as in: login yesterday"}
	listEmpty    = texts.Text{Zh: "还没有保存过的对话。", En: "There is no stored conversation yet."}
	listOnlyOurs = texts.Text{Zh: "%s 这里只有这个机器人自己的会话。", En: "%s These are only this bot's own sessions."}
	keptApart    = texts.Text{Zh: "主机 %s 把每个会话的对话存在它自己的磁盘上。", En: "The host %s keeps each session's conversations on a disk of its own."}
	listCut      = texts.Text{Zh: "只列出最近的 %d 个。更早的请用搜索。", En: "These are the newest %d. Search for earlier ones."}
	listHow      = texts.Text{
		Zh: "对话会在你发送 /resume 的地方继续，用它原来的目录。那里现有的会话会被关闭，之后可以恢复。",
		En: "It goes on where you sent /resume, in its own directory. A session that is open there is closed, and can be resumed later.",
	}
	rowCarryOn    = texts.Text{Zh: "继续", En: "Carry on"}
	rowAdopt      = texts.Text{Zh: "接入终端", En: "Adopt"}
	rowFork       = texts.Text{Zh: "分叉", En: "Fork"}
	rowInTerminal = texts.Text{Zh: "正在终端里运行", En: "open in a terminal"}
	rowInSession  = texts.Text{Zh: "正在某个会话里进行", En: "open in a session"}
	openTopic     = texts.Text{Zh: "打开话题", En: "Open topic"}
	carriedOn     = texts.Text{Zh: "已接上对话「%s」，发消息即可继续。\n目录：%s", En: "The next message carries on “%s”.\nDirectory: %s"}

	conversationGone = texts.Text{Zh: "这段对话已经不存在了。请重新发送 /resume。", En: "That conversation no longer exists. Send /resume again."}
	openInTerminal   = texts.Text{
		Zh: "这段对话正在终端里运行（pid %d），不能同时打开两次。请先在那里退出，或者在 /resume 的列表里接入或分叉它。",
		En: "This conversation is open in a terminal (pid %d), and is never opened twice. Quit it there, or adopt or fork it from the list of /resume.",
	}
	directoryGone    = texts.Text{Zh: "这段对话的目录 %s 已经不存在。把它建回来后再试。", En: "This conversation's directory, %s, is gone. Put it back, then try again."}
	directoryUnknown = texts.Text{Zh: "这个 CLI 没有记录对话的目录。请先在那个话题里用 /repo 选好目录。", En: "This CLI does not record a conversation's directory. Choose one with /repo in that topic first."}
)

// Carrying on after /close.
var (
	offerTitle = texts.Text{Zh: "要接着之前的对话吗？", En: "Carry on the earlier conversation?"}
	offerWhy   = texts.Text{
		Zh: "这里的会话已经关闭，所以这条消息会开始一段新对话，它不记得之前的内容。也可以关掉新对话，在原来的目录里接着之前的聊。",
		En: "The session here was closed, so this message begins a new conversation that knows nothing of it. You can close that and carry on the earlier one, in its directory.",
	}
	offerResend     = texts.Text{Zh: "恢复会话并重发这条消息", En: "Resume and resend"}
	offerOnly       = texts.Text{Zh: "只恢复会话", En: "Only resume"}
	offerTaken      = texts.Text{Zh: "已回到之前的对话。", En: "Back in the earlier conversation."}
	reopenedAndSent = texts.Text{Zh: "会话已恢复，你的消息已经交给它。", En: "The session is open again, and has your message."}

	roomTitle = texts.Text{Zh: "那里的会话还在工作", En: "The session there is still at work"}
	roomWhy   = texts.Text{Zh: "一个话题只能有一个会话。关闭它会中止正在进行的工作，它的对话之后可以恢复。", En: "A topic has one session. Closing this one cuts its work off; its conversation can be resumed later."}
	roomClose = texts.Text{Zh: "关闭它并继续", En: "Close it and go on"}
)

// /fork.
var (
	usageFork       = texts.Text{Zh: "[内容]", En: "[prompt]"}
	helpFork        = texts.Text{Zh: "带着这段对话和当前的文件，另开一个话题", En: "Open a new topic with this conversation's history and its files"}
	forkTitle       = texts.Text{Zh: "分叉：%s", En: "Fork of %s"}
	forkOf          = texts.Text{Zh: "%[2]s 从「%[1]s」分叉", En: "Forked from “%[1]s” by %[2]s"}
	forkParent      = texts.Text{Zh: "原话题", En: "Parent"}
	forkedThere     = texts.Text{Zh: "已分叉到新话题，这里不受影响。", En: "Forked into a new topic. This one is as it was."}
	forkedHere      = texts.Text{Zh: "这是「%s」的分叉，记得到目前为止的对话。在这里发消息即可继续。", En: "This fork of “%s” has its history so far. Write here to go on."}
	forkItself      = texts.Text{Zh: "这就是那个话题当前的对话。在那里发送 /fork 可以分叉到新话题。", En: "That is the topic's present conversation. /fork there opens a copy in a new topic."}
	nothingToFork   = texts.Text{Zh: "还没有可以分叉的对话。等 CLI 回答过一条消息再试。", En: "There is no conversation to fork yet. Try again once the CLI has answered a message."}
	cannotForkApart = texts.Text{
		Zh: "主机 %s 为每个话题单独开一台机器，新话题拿不到这里的对话和文件，所以无法分叉。可以用 /t 另开一个空白话题。",
		En: "The host %s has a machine for each topic, so a fork would get neither this conversation nor its files. /t opens a blank topic.",
	}
	cannotFork = texts.Text{Zh: "botmux 无法分叉 %s 的对话：它的声明里没有 forkArgs。可以用 /t 另开一个空白话题。", En: "botmux cannot fork a conversation of %s: its declaration has no forkArgs. /t opens a blank topic."}
)
