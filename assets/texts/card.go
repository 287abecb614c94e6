package texts

// The state of a turn, on its live card.
var (
	CardStarting   = Text{"🟡 启动中", "🟡 Starting"}
	CardWorking    = Text{"🔵 工作中", "🔵 Working"}
	CardReady      = Text{"🟢 就绪", "🟢 Ready"}
	CardNeedsInput = Text{"🟠 等待输入", "🟠 Needs input"}
	CardFailed     = Text{"🔴 失败", "🔴 Failed"}
	CardStopped    = Text{"⚪ 已停止", "⚪ Stopped"}
)

// The rest of the live card.
var (
	CardLocalTurn         = Text{"🖥️ 终端本地对话", "🖥️ Typed in the terminal"}
	CardShortened         = Text{"… 较早的输出已省略", "… earlier output left out"}
	CardSteps             = Text{"🛠️ 工具调用（%d）", "🛠️ Tool steps (%d)"}
	CardEarlierSteps      = Text{"… 前面还有 %d 步", "… %d earlier"}
	CardConfined          = Text{"🔒 沙箱", "🔒 Sandbox"}
	CardMore              = Text{"更多", "More"}
	CardFailure           = Text{"⚠️ 出错了", "⚠️ Something went wrong"}
	CardSince             = Text{"%s 开始", "since %s"}
	CardTokens            = Text{"%s tokens", "%s tokens"}
	CardWaiting           = Text{"%d 条消息排队中", "%d waiting"}
	CardInLine            = Text{"排队中：第 %d 位。同时运行的 CLI 已达上限，有空位就开始。", "Number %d in line. As many CLIs are running as may; this one starts when there is room."}
	CardMoved             = Text{"会话已接力到别处，这张卡片不再更新。", "The session has moved elsewhere. This card no longer changes."}
	CardOpenTerminal      = Text{"打开终端", "Open terminal"}
	CardOpenLocalTerminal = Text{"打开终端（仅限本机）", "Open terminal (local only)"}
	CardUseScreen         = Text{"%s在手机上可以发送 /screen 查看屏幕。", "%s On a phone, /screen shows the screen."}
	CardReplaced          = Text{"这张卡片已由新的卡片接替。", "A newer card has taken this one's place."}
	CardWriteLink         = Text{"获取操作链接", "Get write link"}
	CardStop              = Text{"停止", "Stop"}
	CardRestart           = Text{"重启 CLI", "Restart CLI"}
	CardClose             = Text{"关闭会话", "Close session"}
	CardDisconnect        = Text{"断开", "Disconnect"}
	CardTakeOver          = Text{"🔄 接管", "🔄 Take over"}
)

// The card of a session that has ended.
var (
	ClosedBy          = Text{"由 %s 关闭", "Closed by %s"}
	ClosedInDashboard = Text{"在控制台关闭", "Closed in the dashboard"}
	ClosedInShell     = Text{"在命令行关闭", "Closed on the command line"}
	ClosedByAgent     = Text{"由某个会话里的 agent 关闭", "Closed by the agent of a session"}
	CardClosed        = Text{"会话已关闭", "Session closed"}
	CardResume        = Text{"恢复会话", "Resume session"}
	CardResumeInline  = Text{"也可以在自己的终端里继续：", "Or go on in your own terminal:"}
	CardDisconnected  = Text{"已断开", "Disconnected"}
	CardLeftAlone     = Text{"botmux 已不再连接这个终端，也没有改动它。可用 /adopt 重新接入。", "botmux has let go of this terminal and left it as it was. /adopt connects it again."}
)

// Approvals and questions.
var (
	RequestPermission = Text{"🔐 请求使用 %s", "🔐 Permission to use %s"}
	RequestSomeTool   = Text{"工具", "a tool"}
	RequestPlan       = Text{"📋 请审阅计划", "📋 Review the plan"}
	RequestQuestion   = Text{"❓ 需要你来回答", "❓ A question for you"}
	RequestDraft      = Text{"✏️ 终端里有未发送的草稿", "✏️ The terminal holds an unsent draft"}
	RequestDraftHelp  = Text{"你的消息会先排队。请在终端里发送或删掉这段草稿，也可以在这里清空。", "Your message waits. Send or delete this draft in the terminal, or clear it here."}
	RequestUnknown    = Text{"⌨️ 终端在等待输入", "⌨️ The terminal needs input"}
	RequestKeysHelp   = Text{"请用下面的按键或打开终端来回应；聊天消息不会输入到这个界面。", "Answer with the keys below, or in the terminal. Chat messages are never typed into it."}
	RequestTooLong    = Text{"内容太长，这里只显示开头；完整内容见上方的消息。", "This is only the start. The messages above hold all of it."}
	RequestAllow      = Text{"允许", "Allow"}
	RequestDeny       = Text{"拒绝", "Deny"}
	RequestApprove    = Text{"批准计划", "Approve plan"}
	RequestComment    = Text{"拒绝时可以说明原因（选填）", "If you deny it, say why (optional)"}
	RequestClearDraft = Text{"清空草稿", "Clear the draft"}
	RequestChoose     = Text{"请选择", "Choose"}
	RequestOwnAnswer  = Text{"或者直接输入你的回答", "Or type your own answer"}
	RequestTypeAnswer = Text{"输入你的回答", "Type your answer"}
	RequestSubmit     = Text{"提交", "Submit"}
	RequestUnanswered = Text{"第 %d 个问题还没有回答：请选择一项或输入文字。", "Question %d has no answer: choose an option or type one."}

	RequestAllowed  = Text{"✅ {@} 已允许", "✅ Allowed by {@}"}
	RequestDenied   = Text{"🚫 {@} 已拒绝", "🚫 Denied by {@}"}
	RequestAnswered = Text{"✅ {@} 已回答", "✅ Answered by {@}"}
	RequestCleared  = Text{"✅ {@} 已清空草稿", "✅ Cleared by {@}"}
	RequestRetired  = Text{"已在终端处理，或不再需要回应。", "This was handled in the terminal, or needs no answer any more."}
)

// Clicks on requests.
var (
	RequestOver  = Text{"这个请求已经处理过或已失效。", "This request was answered already, or is out of date."}
	RequestTaken = Text{"已提交", "Done"}
)

// Long lists on cards.
var (
	Search         = Text{Zh: "搜索", En: "Search"}
	NothingMatches = Text{Zh: "没有找到「%s」。", En: "Nothing matches \"%s\"."}
	PageRange      = Text{Zh: "第 %d–%d 个，共 %d 个", En: "%d–%d of %d"}
	PreviousPage   = Text{Zh: "上一页", En: "Previous"}
	NextPage       = Text{Zh: "下一页", En: "Next"}
)
