package hosts

import "botmux/assets/texts"

var (
	usage = texts.Text{Zh: "[主机]", En: "[name]"}
	help  = texts.Text{Zh: "查看或选择这个话题在哪台机器上运行", En: "Show or choose the machine on which this topic runs"}

	cardTitle   = texts.Text{Zh: "🖥 选择主机", En: "🖥 Choose a host"}
	runsOn      = texts.Text{Zh: "这个话题在 %s 上运行。", En: "This topic runs on %s."}
	noOthers    = texts.Text{Zh: `还没有别的主机。可以加到 config.json 里，例如 "hosts": {"box": {"ssh": "user@box"}}。`, En: `There is no other host. Add one to config.json, as in "hosts": {"box": {"ssh": "user@box"}}.`}
	moveWarning = texts.Text{
		Zh: "⚠️ 换主机会开始一段新对话：之前的对话和文件都留在原来的机器上。排队的消息会保留。",
		En: "⚠️ Another host begins a new conversation: the one so far stays on this machine, as do its files. Messages that wait are kept.",
	}
	useIt     = texts.Text{Zh: "使用 %s", En: "Use %s"}
	inUse     = texts.Text{Zh: "当前", En: "Current"}
	moreHosts = texts.Text{Zh: "还有 %d 台。发送 /host 加名字即可选择。", En: "There are %d more. Send /host with a name to choose one."}
	picked    = texts.Text{Zh: "已选择 %s", En: "Chose %s"}
	cardIsOld = texts.Text{Zh: "这张卡片已失效。发送 /host 可以重新选择。", En: "This card is out of date. /host brings a new one."}

	isLocal      = texts.Text{Zh: "botmux 所在的机器", En: "botmux's own machine"}
	isUp         = texts.Text{Zh: "已连接", En: "connected"}
	isConnecting = texts.Text{Zh: "正在连接", En: "connecting"}
	isAway       = texts.Text{Zh: "连不上：%s", En: "away: %s"}
	isOnDemand   = texts.Text{Zh: "为每个话题单独开一台机器", En: "starts a machine for each topic"}

	already          = texts.Text{Zh: "这个话题已经在 %s 上运行。", En: "This topic already runs on %s."}
	startsOn         = texts.Text{Zh: "🖥 这个话题会在 %s 上运行。", En: "🖥 This topic will run on %s."}
	startsIn         = texts.Text{Zh: "🖥 这个话题会在 %s 运行。可以用 /repo 换一个目录。", En: "🖥 This topic will run in %s. /repo chooses another directory."}
	waitsForIt       = texts.Text{Zh: "⚠️ 现在连不上它，消息会等到连上为止。原因：%s", En: "⚠️ It cannot be reached just now, so messages wait until it can. Cause: %s"}
	startedMeanwhile = texts.Text{Zh: "这里刚刚开始了一个会话，主机没有变。如果仍要换，请再发一次 /host。", En: "A session has just started here, so the host is as it was. Send /host again to move it."}
)
