package texts

// Creating a group.
var (
	GroupDefaultName = Text{Zh: "botmux 会话 %s", En: "botmux session %s"}
	GroupNeedsBot    = Text{Zh: "建群至少要有一个机器人。", En: "A group needs at least one bot."}
	GroupNeedsOwner  = Text{Zh: "机器人 %s 还没有所有者，群里会一个人都没有。请先在 allowedUsers 里加上自己。", En: "The bot %s has no owner, so nobody would be in the group. Add yourself to its allowedUsers."}
	GroupTooManyBots = Text{Zh: "建群时最多带 %d 个机器人。", En: "A new group takes at most %d bots."}
)

// What a bot says when it joins a group again.
var (
	OncallStatus      = Text{Zh: "本群已绑定到 %s\n绑定人：%s", En: "This group is bound to %s\nOwner of the binding: %s"}
	GroupNoLongerOpen = Text{
		Zh: "我被移出本群时，本群的 oncall 绑定和整群授权已经结束。需要的话，请用 /oncall bind 目录 或 /grant all 重新开放。",
		En: "This group's oncall binding, or its grant to every member, ended when I was removed. To open it again, use /oncall bind PATH or /grant all.",
	}
)
