package replymode

import "botmux/assets/texts"

var (
	usage = texts.Text{Zh: "[模式]", En: "[mode]"}
	help  = texts.Text{Zh: "查看这里的消息如何分给会话；管理员可以更改", En: "Show which session gets a message here; operators can change that"}

	current     = texts.Text{Zh: "这里的回复模式是 %s：%s。%s", En: "The reply mode here is %s: %s. %s"}
	byDefault   = texts.Text{Zh: "这是机器人的默认设置。", En: "That is the bot's own setting."}
	byChoice    = texts.Text{Zh: "发送 /reply-mode default 可恢复为机器人的默认设置（%s）。", En: "/reply-mode default goes back to the bot's own setting (%s)."}
	howToChange = texts.Text{Zh: "管理员可以这样更改：", En: "An operator can send:"}
	choice      = texts.Text{Zh: "/reply-mode %s：%s", En: "/reply-mode %s: %s"}

	meansChatTopic = texts.Text{Zh: "群里共用一个会话，每个话题另有自己的会话", En: "the group has one session, and each topic has its own"}
	meansNewTopic  = texts.Text{Zh: "每条消息新开一个话题和会话", En: "each message opens a topic with a session of its own"}
	meansChat      = texts.Text{Zh: "群和话题共用一个会话，在哪里问就在哪里答", En: "the group and its topics have one session, which answers where it is asked"}
	meansShared    = texts.Text{Zh: "群和话题共用一个会话，每条消息都在话题里回答", En: "the group and its topics have one session, which answers each message in a topic"}
	meansOneDM     = texts.Text{Zh: "整个私聊是一个会话", En: "this whole chat is one session"}

	groupSessionStays = texts.Text{
		Zh: "群里原有的会话还开着，但不再接收新消息。在群里发送 /close 可以结束它。",
		En: "The group's own session is still open, but gets no new messages. /close in the group ends it.",
	}
	unknownMode      = texts.Text{Zh: "没有这个回复模式。", En: "There is no such reply mode."}
	onlyInGroups     = texts.Text{Zh: "%s 只能用于普通群。", En: "%s is only for ordinary groups."}
	notInTopicGroups = texts.Text{
		Zh: "话题群里每个话题都有自己的会话，没有回复模式可选。/reply-mode 用于普通群和私聊。",
		En: "In a topic group each topic has its own session, so there is no reply mode. /reply-mode is for ordinary groups and direct messages.",
	}
)
