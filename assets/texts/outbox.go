package texts

// What stands in for content that Feishu refused.
var (
	OutboxMasked   = Text{"（应企业内容安全策略的要求，已隐去其中的邮箱和电话号码。）", "(E-mail addresses and phone numbers were left out, as your organisation's content audit requires.)"}
	OutboxAudited  = Text{"⚠️ 有一段内容未通过企业的内容安全审核，没有发出。可以在终端里查看。", "⚠️ Your organisation's content audit refused some output, so it was not sent. You can read it in the terminal."}
	OutboxRefused  = Text{"⚠️ 有一段内容被飞书拒收，没有发出。可以在终端里查看。", "⚠️ Feishu refused some output, so it was not sent. You can read it in the terminal."}
	OutboxBroken   = Text{"⚠️ botmux 在显示一段内容时出错，这段内容没有发出。可以在终端里查看，原因见 botmux logs。", "⚠️ botmux failed while showing some output, so it was not sent. You can read it in the terminal, and botmux logs has the cause."}
	OutboxBareCard = Text{"⚠️ 飞书拒收了这张卡片的内容，请到终端里查看和处理。", "⚠️ Feishu refused this card's content. Read it, and deal with it, in the terminal."}
)

// OutboxRestFile names the file that holds what did not fit into cards.
var OutboxRestFile = Text{"其余内容.md", "the rest.md"}

// OutboxNoDM is why a person cannot be written to.
var OutboxNoDM = Text{"这个企业不允许机器人主动发起私聊，请先给机器人发一条私聊消息", "this organisation lets no bot begin a DM, so send the bot a direct message first"}
