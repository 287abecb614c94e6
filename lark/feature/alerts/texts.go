package alerts

import "botmux/assets/texts"

// An event's card.
var (
	titleRun        = texts.Text{Zh: "%s：%s", En: "%s: %s"}
	titleRunFailed  = texts.Text{Zh: "%s 失败", En: "%s failed"}
	titleComment    = texts.Text{Zh: "%s 有新评论：%s", En: "Comment on %s: %s"}
	moreAlerts      = texts.Text{Zh: "另有 %d 条告警", En: "and %d more"}
	labelRepository = texts.Text{Zh: "仓库", En: "Repository"}
	labelBranch     = texts.Text{Zh: "分支", En: "Branch"}
	labelCommit     = texts.Text{Zh: "提交", En: "Commit"}
	labelFailed     = texts.Text{Zh: "失败于", En: "Failed at"}
	labelFile       = texts.Text{Zh: "文件", En: "File"}
	labelBy         = texts.Text{Zh: "来自", En: "By"}
	linkRun         = texts.Text{Zh: "查看运行", En: "View the run"}
	linkOpen        = texts.Text{Zh: "打开", En: "Open"}
	linkRunbook     = texts.Text{Zh: "处理手册", En: "Runbook"}
	linkPanel       = texts.Text{Zh: "面板", En: "Panel"}
	linkSource      = texts.Text{Zh: "告警规则", En: "Source"}
	linkSilence     = texts.Text{Zh: "静默", En: "Silence"}
	cardRepeats     = texts.Text{Zh: "已触发 %d 次，最近一次 %s", En: "Fired %d times, last at %s"}
	cardResolved    = texts.Text{Zh: "已恢复：%s", En: "Resolved: %s"}
	cardResolvedAt  = texts.Text{Zh: "%s 恢复，持续 %s", En: "resolved at %s, after %s"}
	inMinutes       = texts.Text{Zh: "%d 分钟", En: "%d min"}
	inHours         = texts.Text{Zh: "%d 小时", En: "%d h"}
	sampleTitle     = texts.Text{Zh: "测试事件：%s", En: "Test event: %s"}
	sampleText      = texts.Text{Zh: "这是一条测试，没有出问题。简短确认收到即可。", En: "This is a test, and nothing is wrong. A short acknowledgement will do."}
	listenerName    = texts.Text{Zh: "群消息监听", En: "message listener"}
	usualPrompt     = texts.Text{
		Zh: "收到下面这个事件，请调查。先只读不改。简要说明：发生了什么、最可能的原因和依据、建议怎么处理。",
		En: "The event below has come in. Investigate it, and change nothing yet. Say briefly what happened, the likeliest cause and the evidence for it, and what you suggest.",
	}
)

// A storm's card.
var (
	stormTitle = texts.Text{Zh: "告警风暴：另有 %d 条事件", En: "Alert storm: %d more events"}
	stormWhy   = texts.Text{
		Zh: "10 分钟内，每个来源默认最多调查 %d 条，每个群或话题最多 %d 条。下面这些没有调查：",
		En: "In 10 minutes, by default %d events from each source are investigated, and %d in each chat or topic. These were not:",
	}
	stormResolved = texts.Text{Zh: "%d 条已恢复", En: "%d resolved"}
	stormRest     = texts.Text{Zh: "其他 %d 条，见控制台的“告警”页", En: "%d others, which the dashboard's Alerts page lists"}
	stormPick     = texts.Text{Zh: "选一条来调查", En: "Pick one to investigate"}
	stormPicked   = texts.Text{Zh: "已开始调查", En: "Its investigation has started"}
	stormHasTopic = texts.Text{Zh: "这条告警已经有话题了", En: "That alert already has a topic"}
)

// Notices in the chat.
var (
	noticeResolved   = texts.Text{Zh: "✅ 已恢复：%s（持续 %s）", En: "✅ Resolved: %s (after %s)"}
	noticeNotStarted = texts.Text{Zh: "“%s”没能开始处理：%s", En: "“%s” could not be started: %s"}
	noticeScopes     = texts.Text{
		Zh: "messageListeners 收不到部分群消息，因为应用缺少权限：%s\n请在 %s 添加，并发布新版本。",
		En: "messageListeners will miss some messages, because the app lacks: %s\nAdd that at %s, and publish a version.",
	}
)

// Why a delivery is in its state.
var (
	whyPing           = texts.Text{Zh: "发送方在测试地址", En: "the sender was testing the address"}
	whyFiltered       = texts.Text{Zh: "不满足过滤条件 %s", En: "it does not meet the filter %s"}
	whyRoutine        = texts.Text{Zh: "不是失败，也不是新评论", En: "it is neither a failure nor a new comment"}
	whyNothingOpen    = texts.Text{Zh: "恢复通知，但没有对应的告警", En: "it resolves no alert that is open"}
	whyRepeat         = texts.Text{Zh: "同一告警的第 %d 次", En: "number %d of the same alert"}
	whySummed         = texts.Text{Zh: "调查名额已满，计入风暴卡片", En: "too many were being investigated, so it is on the storm's card"}
	whyPetition       = texts.Text{Zh: "无法进入沙箱，等管理员放行", En: "it cannot run confined, and waits for an operator"}
	whyOwner          = texts.Text{Zh: "交给了分支 %s 所在的话题", En: "it went to the topic that owns %s"}
	whyOwnerElsewhere = texts.Text{Zh: "分支 %s 的话题在 %s，需用 --allow-chat 允许", En: "the topic that owns %s is in %s, which needs --allow-chat"}
)

// Refusals.
var (
	noSuchWebhook      = texts.Text{Zh: "没有 webhook“%s”；可用 botmux webhook list 查看", En: "there is no webhook %q; `botmux webhook list` shows them"}
	nameTaken          = texts.Text{Zh: "已有名为“%s”的 webhook；请换个名字", En: "there is already a webhook called %q; choose another name, or rotate that one for a new address"}
	badName            = texts.Text{Zh: "名称须是一行，1 到 %d 个字", En: "the name must be one line of 1 to %d characters"}
	badNumber          = texts.Text{Zh: "数量不能是负数", En: "a number cannot be negative"}
	badVerify          = texts.Text{Zh: "verify 须是 token、signature 或留空", En: `"verify" must be "token", "signature" or empty`}
	badChat            = texts.Text{Zh: "“%s”不是群 ID：它以 oc_ 开头，可在控制台的群组页找到", En: "%q is not a chat's id, which begins with oc_; the dashboard's Groups page shows them"}
	needsChat          = texts.Text{Zh: "请指定群", En: "name the chat, with --chat"}
	needsPrompt        = texts.Text{Zh: "提示词是空的", En: "the prompt is empty"}
	chatUnreachable    = texts.Text{Zh: "机器人 %s 无法访问 %s，请先把它加进群：%s", En: "the bot %s cannot reach %s; add it to that chat first: %s"}
	promptOrWorkflow   = texts.Text{Zh: "提示词和工作流只能选一个", En: "give a prompt or a workflow, not both"}
	nobodyCalled       = texts.Text{Zh: "找不到“%s”；请填邮箱、手机号或 open_id", En: "the app finds nobody by %q; give an e-mail address, a mobile number or an open_id"}
	lookupFailed       = texts.Text{Zh: "无法查找“%s”，可改填 open_id：%s", En: "cannot look up %q, but an open_id would do: %s"}
	noSuchSession      = texts.Text{Zh: "没有带话题的会话 %s", En: "there is no session %s with a topic; `botmux list --json` shows the ids"}
	sessionClosed      = texts.Text{Zh: "会话已关闭；先运行 botmux resume %s", En: "that session is closed; reopen it with `botmux resume %s`"}
	sessionHasItsOwn   = texts.Text{Zh: "会话已有自己的机器人、群和目录", En: "a session has its own bot, chat and directory; with --session, leave those out"}
	sessionsNotAllowed = texts.Text{Zh: "此 webhook 不能指定话题或等待回答", En: "this webhook may not name a topic or wait for an answer; its owner can allow that with --allow-sessions"}
	badPattern         = texts.Text{Zh: "过滤条件“%s”的正则有误：%s", En: "the filter %q has a bad regular expression: %s"}
	badFilter          = texts.Text{
		Zh: "过滤条件“%s”须形如 字段=值、字段!=值、字段=~正则 或 字段!~正则；字段是 JSON 路径，或 @event、@branch、@body",
		En: "the filter %q must be FIELD=VALUE, FIELD!=VALUE, FIELD=~REGEXP or FIELD!~REGEXP, where FIELD is a path in the JSON, @event, @branch or @body",
	}
)
