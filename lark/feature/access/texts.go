package access

import "botmux/assets/texts"

// Grants, oncall groups and introductions.
var (
	onlyInGroups = texts.Text{Zh: "这个命令只能在群里使用。", En: "This command works only in a group."}
	talkIsShell  = texts.Text{
		Zh: "⚠️ 这个机器人信任访客（trustGuests），也不做操作审批：能和它对话的人，就能以运行 botmux 的系统用户身份在这台机器上执行任何命令。",
		En: "⚠️ This bot trusts its guests (trustGuests) and skips approvals: whoever may talk to it can run any command on this machine as the user that runs botmux.",
	}
	talkIsConfined = texts.Text{
		Zh: "🔒 访客的消息在沙箱中运行：可以读写所在话题的项目目录、使用模型额度，但碰不到这台机器上的其他文件和会话。",
		En: "🔒 Guests' messages run in a sandbox. They can read and change their topic's directory and use the model, but reach no other files or sessions of this machine.",
	}
	talkWithApprovals = texts.Text{
		Zh: "能和这个机器人对话的人，可以让它做 CLI 无需审批的事，例如读取文件；其余操作要由管理员批准。",
		En: "Whoever may talk to this bot can have it do what its CLI does without asking, such as reading files. The rest needs an operator's approval.",
	}
	overridesFile    = texts.Text{Zh: "bots.json 里仍有这一项，文件没有改动；以这里的设置为准。", En: "bots.json still lists it. The file is unchanged, and this overrides it."}
	helpIntroduce    = texts.Text{Zh: "让被 @ 的机器人互相认识", En: "Have the mentioned bots learn each other's ids"}
	introduced       = texts.Text{Zh: "已记住，之后可以 @ 它们：\n%s", En: "I can now mention:\n%s"}
	helpOncallStatus = texts.Text{Zh: "查看本群的 oncall 绑定", En: "Show this group's oncall binding"}
	usageOncallBind  = texts.Text{Zh: "<目录>", En: "<path>"}
	helpOncallBind   = texts.Text{Zh: "把本群绑定到一个项目，所有成员都能提问", En: "Bind this group to a project, and let every member ask"}
	helpOncallUnbind = texts.Text{Zh: "解除绑定（仅绑定人）", En: "Remove the binding (its owner only)"}
	oncallUsage      = texts.Text{Zh: "用法：/oncall bind 目录、/oncall unbind 或 /oncall status", En: "Use /oncall bind PATH, /oncall unbind or /oncall status."}
	oncallNotBound   = texts.Text{Zh: "本群没有 oncall 绑定。管理员可以用 /oncall bind 目录 来绑定。", En: "This group is not bound. An operator can bind it with /oncall bind PATH."}
	oncallBound      = texts.Text{
		Zh: "本群已绑定到 %s，新会话都在这里开始，所有群成员都可以 @ 我提问。只有 %s 可以解绑。",
		En: "This group is now bound to %s. New sessions start there, and every member may mention me. Only %s can unbind it.",
	}
	oncallUnbound = texts.Text{Zh: "已解除本群的 oncall 绑定。", En: "This group is no longer bound."}
	usageGrant    = texts.Text{Zh: "[@某人]", En: "[@someone]"}
	helpGrant     = texts.Text{Zh: "允许某人或整个群和机器人对话（仅所有者）", En: "Let somebody, or this whole group, talk to the bot (owner only)"}
	helpRevoke    = texts.Text{Zh: "收回授权（仅所有者）", En: "Take that back (owner only)"}
	grantUsage    = texts.Text{Zh: "请在命令后面 @ 对方；要针对整个群，请在命令后面写 all。", En: "Mention the person after the command, or write all after it for the whole group."}
	grantTitle    = texts.Text{Zh: "🔑 对话授权", En: "🔑 Access"}
	grantRequest  = texts.Text{Zh: "{@} %s 想使用这个机器人，已请所有者决定；允许后，刚才的消息会自动执行。", En: "{@} %s would like to use this bot. The owner has been asked, and the message will run once they allow it."}
	ownerAsked    = texts.Text{
		Zh: "已经请所有者授权了，还在等回复。允许后，你最近的消息（最多 %d 条）会自动执行，不用重发。",
		En: "The owner has been asked, and has yet to answer. Once they allow it, your latest messages (up to %d) will run: there is no need to send them again.",
	}
	grantQuestion   = texts.Text{Zh: "允许 %s 和这个机器人对话吗？", En: "May %s talk to this bot?"}
	grantHere       = texts.Text{Zh: "允许在本群使用", En: "Allow in this chat"}
	grantAnywhere   = texts.Text{Zh: "允许在任何地方使用", En: "Allow everywhere"}
	grantForADay    = texts.Text{Zh: "仅限一天", En: "For a day"}
	limitedTo       = texts.Text{Zh: "额度：%d 条消息。", En: "Messages in the quota: %d."}
	lastsFor        = texts.Text{Zh: "有效期：%.1f 小时。", En: "Hours that it lasts: %.1f."}
	endsAt          = texts.Text{Zh: "有效期至 %s。", En: "It ends at %s."}
	usageGrantQuota = texts.Text{Zh: "[@某人 [条数]]", En: "[@someone [messages]]"}
	quotaUsage      = texts.Text{Zh: "额度要写成一个大于 0 的阿拉伯数字，例如 /grant @某人 20。", En: "Write the quota as one whole number above 0, as in /grant @someone 20."}
	grantDeny       = texts.Text{Zh: "拒绝", En: "Deny"}
	grantedHere     = texts.Text{Zh: "已允许 %s 在本群使用。", En: "%s may talk in this chat."}
	grantedAnywhere = texts.Text{Zh: "已允许 %s 在任何地方使用。", En: "%s may talk everywhere."}
	grantDenied     = texts.Text{Zh: "已拒绝 %s。", En: "%s was denied."}
	grantWelcome    = texts.Text{Zh: "@%s 现在可以 @ 我提问了。", En: "@%s may now mention me."}
	chatOpened      = texts.Text{Zh: "本群所有成员现在都可以 @ 我提问。", En: "Every member of this group may now mention me."}
	chatClosed      = texts.Text{Zh: "已收回对整个群的授权。", En: "This group's access has been withdrawn."}
	chatWasNotOpen  = texts.Text{Zh: "本群没有被整体授权过。", En: "This group had no grant as a whole."}
	ownerStays      = texts.Text{Zh: "不能收回所有者自己的权限。", En: "The owner's own rights cannot be revoked."}
	revokedHere     = texts.Text{Zh: "已收回 %s 在本群的授权。", En: "%s no longer has a grant for this chat."}
	revokedAnywhere = texts.Text{Zh: "已收回 %s 的全局授权。", En: "%s no longer has a grant for everywhere."}
	revokedOperator = texts.Text{Zh: "%s 不再是管理员。", En: "%s is no longer an operator."}
	nothingToRevoke = texts.Text{Zh: "%s 没有可收回的授权。", En: "%s had nothing to revoke."}
	stillOpen       = texts.Text{Zh: "注意：本群仍对所有成员开放（oncall 绑定、整群授权，或机器人对所有人开放）。", En: "Every member can still talk here, through an oncall binding, a grant to the group, or because the bot is open to everyone."}
)
