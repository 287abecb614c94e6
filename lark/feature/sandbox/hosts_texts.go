package sandbox

import "botmux/assets/texts"

// The card about a host.
var (
	hostTitle        = texts.Text{Zh: "沙箱请求访问网络", En: "The sandbox asks to reach a host"}
	hostSummary      = texts.Text{Zh: "沙箱请求访问 %s", En: "The sandbox asks to reach %s"}
	hostAsk          = texts.Text{Zh: "{@} 允许访问这个主机吗？只有管理员可以决定。", En: "{@} May it reach this host? Only an operator can decide."}
	hostAllowButton  = texts.Text{Zh: "本会话允许", En: "This session"}
	hostAlwaysButton = texts.Text{Zh: "始终允许", En: "Always"}
	hostDenyButton   = texts.Text{Zh: "拒绝", En: "Deny"}
	hostTerms        = texts.Text{
		Zh: "沙箱里能读到的内容都可能被发往这个主机的任何端口。“始终允许”对这个机器人的所有会话生效。",
		En: "Whatever the sandbox can read may then be sent to any port of this host. \"Always\" holds for all of this bot's sessions.",
	}
	hostDecided   = texts.Text{Zh: "%s（{@}）", En: "%s, by {@}"}
	hostIsAllowed = texts.Text{Zh: "本会话已允许", En: "Allowed for this session"}
	hostIsAlways  = texts.Text{Zh: "已始终允许", En: "Always allowed"}
	hostIsDenied  = texts.Text{Zh: "本会话已拒绝", En: "Denied for this session"}
	hostIsWaiting = texts.Text{Zh: "等待决定", En: "Waiting for a decision"}
	hostUndo      = texts.Text{Zh: "撤销：/sandbox forget %s", En: "To undo it: /sandbox forget %s"}
)

// /sandbox hosts and /sandbox forget.
var (
	hostsHelp       = texts.Text{Zh: "查看已允许或拒绝沙箱访问的主机", En: "List the hosts that sandboxes were allowed or denied"}
	hostForgetHelp  = texts.Text{Zh: "撤销对一个主机的决定", En: "Undo the decisions about a host"}
	hostUsage       = texts.Text{Zh: "<主机>", En: "<host>"}
	hostForgetUsage = texts.Text{Zh: "请写明主机，例如 /sandbox forget example.com", En: "Name a host, as in /sandbox forget example.com"}
	hostsNone       = texts.Text{
		Zh: "还没有在卡片上决定过任何主机。模型的地址和 bots.json 的 sandboxHosts 无需询问。",
		En: "No host has been decided on a card. The model's address and sandboxHosts in bots.json need no question.",
	}
	hostsHeading  = texts.Text{Zh: "除模型的地址和 bots.json 的 sandboxHosts 之外：", En: "Besides the model's address and sandboxHosts in bots.json:"}
	hostsLine     = texts.Text{Zh: "%s：%s", En: "%s: %s"}
	hostForgotten = texts.Text{Zh: "已撤销对 %s 的决定，半分钟后沙箱再访问它就要重新询问。", En: "The decisions about %s are undone. Within half a minute, a sandbox has to ask again."}
	hostUnknown   = texts.Text{
		Zh: "没有关于 %s 的决定，可用 /sandbox hosts 查看。sandboxHosts 中的主机要在 bots.json 里删除。",
		En: "Nothing was decided about %s; see /sandbox hosts. A host in sandboxHosts is removed in bots.json.",
	}
)
