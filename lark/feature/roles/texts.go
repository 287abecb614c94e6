package roles

import "botmux/assets/texts"

var (
	usage = texts.Text{Zh: "[team|cap] [set <内容>|delete]", En: "[team|cap] [set <text>|delete]"}
	help  = texts.Text{Zh: "查看或设置角色：本聊天的、默认的（team），或给其他机器人看的能力说明（cap）", En: "Show or set this chat's role, the default one (team), or the capability that other bots see (cap)"}
	forms = texts.Text{
		Zh: "/role set <内容>、/role delete：这个聊天里的角色\n/role team set <内容>、/role team delete：所有聊天的默认角色\n" +
			"/role cap set <一句话>、/role cap clear：给其他机器人看的能力说明",
		En: "/role set <text>, /role delete: the role in this chat\n/role team set <text>, /role team delete: the default for all chats\n" +
			"/role cap set <one line>, /role cap clear: the capability that other bots see",
	}
	notUnderstood = texts.Text{Zh: "没有改动任何内容。/role 的用法是：", En: "Nothing was changed. /role takes these forms:"}
	needsText     = texts.Text{Zh: "没有改动任何内容。请把内容写在 /%s set 后面。", En: "Nothing was changed. Write your text after /%s set."}

	noRole        = texts.Text{Zh: "我在这里没有角色。", En: "I have no role here."}
	chatRoleIs    = texts.Text{Zh: "我在这个聊天里的角色：\n\n%s", En: "My role in this chat:\n\n%s"}
	defaultHolds  = texts.Text{Zh: "这个聊天没有单独的角色，使用默认角色：\n\n%s", En: "This chat has no role of its own, so my default one holds:\n\n%s"}
	chatSaved     = texts.Text{Zh: "角色已保存，从下一轮起在这个聊天的所有话题里生效。", En: "The role is saved. It holds in every topic of this chat from the next turn."}
	chatDeleted   = texts.Text{Zh: "角色已删除，从下一轮起我在这里没有角色。", En: "The role is deleted. From the next turn I have none here."}
	backToDefault = texts.Text{Zh: "角色已删除，从下一轮起这里使用默认角色。", En: "The role is deleted. From the next turn my default one holds here."}
	chatAbsent    = texts.Text{Zh: "这个聊天没有单独的角色。默认角色用 /role team delete 删除。", En: "This chat has no role of its own. /role team delete removes the default one."}

	defaultRoleIs  = texts.Text{Zh: "我的默认角色：\n\n%s", En: "My default role:\n\n%s"}
	defaultSaved   = texts.Text{Zh: "默认角色已保存，从下一轮起在没有单独角色的聊天里生效。", En: "The default role is saved. From the next turn it holds in every chat that has none of its own."}
	chatOverrules  = texts.Text{Zh: "这个聊天有单独的角色，不受影响；/role delete 可以删除它。", En: "This chat keeps its own, which /role delete removes."}
	defaultDeleted = texts.Text{Zh: "默认角色已删除，从下一轮起生效。", En: "The default role is deleted, as of the next turn."}
	defaultAbsent  = texts.Text{Zh: "我没有默认角色。用 /role team set <内容> 设置。", En: "I have no default role. /role team set <text> gives me one."}

	capabilityIs      = texts.Text{Zh: "其他机器人看到的能力说明：%s", En: "Other bots see this capability: %s"}
	capabilitySaved   = texts.Text{Zh: "能力说明已保存，其他机器人会在 botmux bots list 里看到。", En: "The capability is saved. Other bots see it in botmux bots list."}
	capabilityDeleted = texts.Text{Zh: "能力说明已清除。", En: "The capability is cleared."}
	capabilityAbsent  = texts.Text{Zh: "我没有能力说明。用 /role cap set <一句话> 设置。", En: "I have no capability. /role cap set <one line> gives me one."}

	roleTooLong       = texts.Text{Zh: "角色有 %d 字节，上限是 %d 字节，没有保存。请缩短后再试。", En: "The role has %d bytes, and the limit is %d, so it was not saved. Shorten it."}
	capabilityTooLong = texts.Text{Zh: "能力说明有 %d 个字，上限是 %d 个，没有保存。更长的内容请写进角色。", En: "The capability has %d characters, and the limit is %d, so it was not saved. More belongs in a role."}
	badChat           = texts.Text{Zh: "%q 不是聊天的 id，它应以 oc_ 开头。", En: "%q is not the id of a chat, which begins with oc_."}
)
