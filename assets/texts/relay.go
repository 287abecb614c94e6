package texts

// Moving a session, and creating a group.
var (
	GroupDefaultName = Text{Zh: "botmux 会话 %s", En: "botmux session %s"}
	GroupNeedsBot    = Text{Zh: "建群至少要有一个机器人。", En: "A group needs at least one bot."}
	GroupNeedsOwner  = Text{Zh: "机器人 %s 还没有所有者，群里会一个人都没有。请先在 allowedUsers 里加上自己。", En: "The bot %s has no owner, so nobody would be in the group. Add yourself to its allowedUsers."}
	GroupTooManyBots = Text{Zh: "建群时最多带 %d 个机器人。", En: "A new group takes at most %d bots."}
)
