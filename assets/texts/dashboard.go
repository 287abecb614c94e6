package texts

// What the dashboard posts, and why it refuses.
var (
	DashboardMarker      = Text{"📍 这个会话在这里（来自控制台的定位）", "📍 The session is here (located from the dashboard)"}
	DashboardNoPlace     = Text{"会话 %s 不存在，或不属于任何话题", "session %s does not exist, or lives in no chat"}
	DashboardNoGroup     = Text{"机器人不在群 %s 里", "the bot is not in the group %s"}
	DashboardNoDirectory = Text{"%s 不是目录。请填写绝对路径，或以 ~ 开头的路径", "%s is not a directory; give an absolute path, or one that starts with ~"}
	DashboardOfBot       = Text{"%s：%s", "%s: %s"}
	DashboardMarkerWaits = Text{"飞书还没有收下这条标记，它会稍后发出。原因见「健康」页", "Feishu has not taken the marker yet, so it will be posted later. Health shows why"}
	DashboardStranded    = Text{
		"已不在群 %s 里，那里的消息发不出去（未关闭的会话：%d，已启用的定时任务：%d）。请把它重新拉进群，或者关闭这些会话、暂停这些任务",
		"it is no longer in the group %s, so nothing reaches it (open sessions there: %d, active tasks: %d); add the bot again, or close the sessions and pause the tasks",
	}
)
