package texts

// What the dashboard posts, and why it refuses.
var (
	DashboardMarker      = Text{"📍 这个会话在这里（来自控制台的定位）", "📍 The session is here (located from the dashboard)"}
	DashboardNoPlace     = Text{"会话 %s 不存在，或不属于任何话题", "session %s does not exist, or lives in no chat"}
	DashboardNoGroup     = Text{"机器人不在群 %s 里", "the bot is not in the group %s"}
	DashboardNoDirectory = Text{"%s 不是目录。请填写绝对路径，或以 ~ 开头的路径", "%s is not a directory; give an absolute path, or one that starts with ~"}
	DashboardRefused     = Text{"飞书拒绝了这个操作：%v", "Feishu refused: %v"}
)
