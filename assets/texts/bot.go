package texts

// What a bot says about a message or a click that it could not simply pass on.
var (
	Lines         = Text{Zh: "%s\n%s", En: "%s\n%s"}
	RequestFailed = Text{Zh: "没有成功：%v", En: "That did not work: %v"}
	AppLacksScope = Text{
		Zh: "飞书应用缺少权限，请管理员在开发者后台添加后发布新版本（%v）",
		En: "The app lacks a permission. An admin must add it in the developer console and publish a version (%v)",
	}
	ScopesMissing = Text{
		Zh: "这个应用缺少以下权限，部分功能无法使用：\n%s\n请到 %s 添加，发布新版本后运行 botmux restart。",
		En: "This app lacks these scopes, so some features will not work:\n%s\nAdd them at %s, publish a version, and run botmux restart.",
	}
	SubscriptionsMissing = Text{
		Zh: "这个应用没有通过长连接订阅以下事件或回调，相应的消息或点击会收不到：\n%s\n请到 %s 添加，发布新版本后运行 botmux restart。",
		En: "This app does not get these events or callbacks over the long connection, so I will not hear them:\n%s\nAdd them at %s, publish a version, and run botmux restart.",
	}
	CommandCutOff = Text{
		Zh: "botmux 在处理 %s 时中断了，命令可能没有生效。如有需要，请再发一次。",
		En: "botmux was cut off while it ran %s, which may not have taken effect. Send it again if need be.",
	}
	NoSessionForCommand = Text{Zh: "这里还没有会话，CLI 命令无处可发。请先发一条普通消息。", En: "There is no session here to take a CLI command. Send an ordinary message first."}
	NoSuchDirectory     = Text{Zh: "目录 %s 不存在。请先创建它，或换一个目录。", En: "There is no directory %s. Create it, or choose another."}
	ChainStopped        = Text{
		Zh: "机器人之间已连续触发 %d 轮，先停在这里。有人在这里 @ 任一机器人后即可继续。",
		En: "Bots have started %d turns in a row here, so this is where they stop. Once a person writes to one of them, they can go on.",
	}

	PartlyDelivered    = Text{Zh: "消息已转交，但以下内容没能取到：", En: "The message went through, but without this:"}
	AttachmentLost     = Text{Zh: "[%s] 下载失败：%s", En: "[%s] could not be downloaded: %s"}
	AttachmentTooLarge = Text{Zh: "超过 %d MB 的上限", En: "it is over the limit of %d MB"}
	ContentLost        = Text{Zh: "消息的完整内容：%s", En: "its full content: %s"}
	QuoteLost          = Text{Zh: "被引用的消息：%s", En: "the quoted message: %s"}
	AndMore            = Text{Zh: "……另有 %d 项", En: "… and %d more"}

	LateTitle    = Text{Zh: "⏰ 这条消息来晚了", En: "⏰ This message came late"}
	LateQuestion = Text{Zh: "它发出已超过 %d 小时，所以没有自动执行。现在还需要吗？", En: "It was sent over %d h ago, so it has not been run. Is it still wanted?"}
	LateRun      = Text{Zh: "现在执行", En: "Run it now"}
	LateSkip     = Text{Zh: "忽略", En: "Skip it"}
	LateRunning  = Text{Zh: "已开始执行。", En: "It is being run."}
	LateSkipped  = Text{Zh: "已忽略。", En: "It was skipped."}

	CardOutOfDate = Text{Zh: "这张卡片已过期，没有执行任何操作。", En: "This card is out of date. Nothing was done."}
	ClickUnderWay = Text{Zh: "正在处理，结果稍后发出。", En: "Working on it. The result will follow."}
	ClickRepeated = Text{Zh: "已经点过了。", En: "That has been clicked already."}
)

// What the agent is told beside a message.
var (
	PromptFromBot         = Text{Zh: "[来自机器人 %s]", En: "[from the bot %s]"}
	PromptQuotes          = Text{Zh: "[引用了一条消息，见下方 quoted；全文可运行 botmux quoted %s]", En: "[This quotes a message: see quoted below, or run botmux quoted %s]"}
	PromptAttachmentsHint = Text{Zh: "已保存在本机，需要时请读取；如果工具拒绝这个路径，先把文件复制到它允许的目录", En: "saved on this machine; read them as needed, and if a tool refuses the path, copy the file to where it may read"}
	PromptBotsHint        = Text{Zh: "需要对方接手时用 botmux send --mention <open_id>", En: "to hand work over, use botmux send --mention <open_id>"}
)
