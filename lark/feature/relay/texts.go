package relay

import "botmux/assets/texts"

// Moving a session, and creating a group.
var (
	relayHelp          = texts.Text{Zh: "把你在别处的会话接力到这里", En: "Move one of your sessions here"}
	relayCreateHelp    = texts.Text{Zh: "新建一个群，把这里的会话接力过去", En: "Move this session to a new group"}
	relayUsage         = texts.Text{Zh: "在目标处发送 /relay，或者在会话所在处发送 /relay --create [群名]。", En: "Send /relay where the session is to go, or /relay --create [name] where it is now."}
	groupUsage         = texts.Text{Zh: "[群名]", En: "[name]"}
	groupHelp          = texts.Text{Zh: "新建一个群，拉上你和被 @ 的机器人", En: "Create a group with you and the mentioned bots"}
	relayPickTitle     = texts.Text{Zh: "🔀 把哪个会话接力到这里？", En: "🔀 Which session should move here?"}
	relaySearchHint    = texts.Text{Zh: "标题、群名、目录或 CLI", En: "Title, chat, directory or CLI"}
	relaySelect        = texts.Text{Zh: "选择", En: "Select"}
	relayConfirm       = texts.Text{Zh: "确认接力", En: "Move it here"}
	relayLookAgain     = texts.Text{Zh: "还在运行，刷新", En: "Still running; refresh"}
	relayIdle          = texts.Text{Zh: "🟢 空闲", En: "🟢 idle"}
	relayRunning       = texts.Text{Zh: "🔵 运行中", En: "🔵 running"}
	relayDirectChat    = texts.Text{Zh: "私聊", En: "a direct chat"}
	relayOtherChat     = texts.Text{Zh: "另一个群", En: "another chat"}
	relayInTopic       = texts.Text{Zh: "%s（话题）", En: "%s (topic)"}
	relayInGroup       = texts.Text{Zh: "%s（群聊）", En: "%s (group)"}
	relayNothingToMove = texts.Text{Zh: "你和这个机器人在别处没有可以接力的会话。", En: "You have no session with this bot elsewhere."}
	relayNotYourCard   = texts.Text{Zh: "这张卡片只有发送 /relay 的人能用。", En: "Only the person who sent /relay can use this card."}
	relayNoSession     = texts.Text{Zh: "没有可以接力的会话。", En: "There is no open session to move."}
	relayNotYours      = texts.Text{Zh: "会话不是你发起的，只有发起人能接力。", En: "Only the person who started a session can move it."}
	relayAdopted       = texts.Text{Zh: "接入的会话不能接力，请先接管。", En: "An adopted session cannot move. Take it over first."}
	relayBusy          = texts.Text{Zh: "会话正在运行，请等这一轮结束再接力。", En: "The session is busy. Move it when the turn is over."}
	relayNotStarted    = texts.Text{Zh: "会话的 CLI 还没有启动过，没有可以接力的内容。", En: "The session's CLI has not started yet, so there is nothing to move."}
	relayAlreadyHere   = texts.Text{Zh: "会话已经在这里了。", En: "The session is already here."}
	relayOccupied      = texts.Text{Zh: "机器人在这里已经有会话了，请先 /close。", En: "The bot already has a session here. /close it first."}
	relayBotSilent     = texts.Text{Zh: "没有响应：它可能不在线，或者你不能操作它。", En: "No answer: it is offline, or you may not operate it."}
	relayTryThere      = texts.Text{Zh: "没有接力任何会话。可以稍后在新群里发送 /relay。", En: "No session was moved. You can send /relay in the new group later."}
	relayDone          = texts.Text{Zh: "已接力", En: "Moved"}
	relayMoved         = texts.Text{Zh: "已接力。", En: "Moved."}
	relayLeft          = texts.Text{Zh: "🔀 会话已接力到别处。在这里发消息会开始新的会话。", En: "🔀 The session has moved elsewhere. A message here starts a new one."}
	relayArrived       = texts.Text{Zh: "🔀 会话「%s」已从「%s」接力到这里，可以接着聊。目录：%s", En: "🔀 The session \"%s\" has moved here from %s, and remembers the conversation. Directory: %s"}
	relaySummary       = texts.Text{Zh: "🔀 从「%s」接力过来的会话：", En: "🔀 Sessions from %s:"}
	relayBotLine       = texts.Text{Zh: "· %s：%s", En: "· %s: %s"}
	groupCreated       = texts.Text{Zh: "已创建群「%s」：%s", En: "Created the group \"%s\": %s"}
	groupWelcome       = texts.Text{Zh: "群建好了。@ 机器人发一条消息，就会开始新的会话。", En: "This group is ready. Mention a bot to start a session."}
	groupBotUnknown    = texts.Text{Zh: "不知道它的应用 ID，请在群设置里手动添加。", En: "Its app id is not known. Add it in the group's settings."}
	groupNotFirst      = texts.Text{Zh: "群由第一个被 @ 的机器人来建，但我联系不上 %s。要让我来建，请先 @ 我。", En: "The first bot that you mention makes the group, and I have not heard from %s. To have me make it, mention me first."}
)
