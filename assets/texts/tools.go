package texts

// Why a CLI cannot be held to a workflow's toolPolicy.
var (
	ToolPolicyAt      = Text{Zh: "%s：%s", En: "%s: %s"}
	ToolPolicyRefused = Text{Zh: "%s 无法严格执行这个 toolPolicy：%s", En: "%s cannot enforce this toolPolicy exactly: %s"}
	ToolNotInList     = Text{Zh: "%s 里不能写 %q，可以写的有 %s", En: "%s cannot name %q; it can name %s"}
	ToolsOnlyDenied   = Text{Zh: "它只能关掉个别工具。请改用 deny，可以写的有 %s", En: "it can only switch single tools off; use deny, which can name %s"}
	ToolPolicyAtOdds  = Text{Zh: "它与 %s 冲突。请去掉其中一个，或换一个机器人", En: "it conflicts with %s; remove one of the two, or use another bot"}
)
