package texts

// The commands and buttons that act on a session.
var (
	NoSessionHere    = Text{Zh: "这里没有会话。发一条消息即可开始。", En: "There is no session here. A message starts one."}
	SessionReopened  = Text{Zh: "会话已恢复，发消息即可接着聊。", En: "The session is open again. The next message carries on the conversation."}
	NewerSessionHere = Text{Zh: "这里已经有一个新的会话，请先用 /close 关闭它。", En: "There is a newer session here. Close it with /close first."}
	CardLeftBehind   = Text{Zh: "这个会话已接力到别处，请使用那里的卡片。", En: "This session has been relayed elsewhere. Use its cards there."}

	CommandRunsOn = Text{
		Zh: "%s 后面需要一个空格，所以这条消息没有执行，也没有发给 CLI。如果不是命令，请在前面加几个字再发。",
		En: "%s needs a space after it, so this was neither run nor sent to the CLI. If it is no command, put a word before it.",
	}
	CommandTakesOneLine = Text{
		Zh: "%s 只能写一行，所以这条消息没有执行，也没有发给 CLI。请写成一行再发；如果不是命令，请在前面加几个字。",
		En: "%s takes one line, so this was neither run nor sent to the CLI. Send it on one line or, if it is no command, put a word before it.",
	}
	CommandHasPlaceholder = Text{
		Zh: "%s 后面有像占位符的 <…>，所以这条消息没有执行，也没有发给 CLI。请去掉尖括号再发；如果不是命令，请在前面加几个字。",
		En: "%s is followed by a <placeholder>, so this was neither run nor sent to the CLI. Leave out the angle brackets or, if it is no command, put a word before it.",
	}
)
