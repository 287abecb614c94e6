package texts

// What a session says about its guests and its workspace.
var (
	ConfinedForGuest = Text{
		Zh: "🔒 有访客发言，CLI 已在沙箱中重新启动，对话继续。管理员可用 /sandbox 查看或关闭。",
		En: "🔒 A guest has written, so the CLI now runs in a sandbox, on the same conversation. Operators can see or end that with /sandbox.",
	}
	GuestDenied     = Text{Zh: "管理员没有放行，这条消息未执行。", En: "An operator turned this message down, so it did not run."}
	SandboxIsForced = Text{
		Zh: "这个机器人的所有会话都必须在沙箱中运行（bots.json 的 \"sandbox\" 或环境变量 BOTMUX_SANDBOX）。",
		En: "This bot confines every session (\"sandbox\" in bots.json, or the variable BOTMUX_SANDBOX).",
	}
	GuestCannotAnswer = Text{
		Zh: "这个会话不在沙箱中，只有管理员可以回答。你也可以直接发消息，CLI 会先进入沙箱。",
		En: "This session is not in a sandbox, so only an operator can answer. You can send a message instead, which confines it first.",
	}
	BackgroundWorkEnded = Text{
		Zh: "CLI 正在重新启动以应用更改，它的后台任务会随之结束。",
		En: "The CLI is relaunched for the change, which ends its background work.",
	}
)
