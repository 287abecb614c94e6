package texts

// Why a command or a button is refused.
var (
	NeedsTalk             = Text{Zh: "你还不能使用这个机器人，请联系它的所有者授权。", En: "You may not use this bot yet. Ask its owner for access."}
	NoCommandsForGrantees = Text{Zh: "你的授权只能提问，不能使用斜杠命令。", En: "Your grant is for questions only, and not for slash commands."}
	LastMessage           = Text{
		Zh: "这是你额度内的最后一条消息，它会照常执行。想继续使用，请在群里 @ 我，我会向所有者申请。",
		En: "That was the last message of your quota, and it runs as usual. For more, mention me in a group, and I will ask the owner.",
	}
	NeedsConcern  = Text{Zh: "只有发起人或机器人的管理员可以这样做。", En: "Only the person who asked, or an operator of this bot, may do that."}
	NeedsOperator = Text{Zh: "只有机器人的管理员可以这样做。", En: "Only an operator of this bot may do that."}
	NeedsOwner    = Text{Zh: "只有机器人的所有者可以这样做。", En: "Only the owner of this bot may do that."}
	NeedsBinder   = Text{Zh: "本群的 oncall 绑定属于 %s，只有本人可以修改或解除。", En: "This group's oncall binding belongs to %s, who alone may change or remove it."}
	TheBotOwner   = Text{Zh: "机器人的所有者", En: "the bot's owner"}
	NeedsMention  = Text{Zh: "使用 %s 时请先 @ 我。", En: "Mention me to use %s."}

	TopicNeedsText = Text{Zh: "请在 /t 后面写上要做的事，例如：/t 修复登录测试", En: "Say what to do after /t, for example: /t fix the login test"}
)
