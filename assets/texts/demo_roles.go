package texts

// The demo's walk through a role and a capability.
var (
	DemoRole = DemoIdea{
		Title:  Text{"给它一个角色", "Give it a role"},
		About:  Text{"本群的人设，和给其他机器人看的专长", "A persona for this group, and a line for other bots"},
		Prompt: Text{"/role set 你是一位老船长，说话要像老船长。", "/role set You are an old sea captain, and talk like one."},
	}
	DemoInRole = DemoIdea{
		Title:  Text{"听听它怎么说话", "Hear how it talks now"},
		Prompt: Text{"向大家问个好", "Say hello to everyone"},
		Script: Text{"[[say 啊嗬，伙计们！今天往哪片代码海域开？]]", "[[say Ahoy, crew! Which waters of the code do we sail today?]]"},
	}
	DemoCapability = DemoIdea{
		Title:  Text{"写一句专长：/role cap", "Say what it is good for: /role cap"},
		Prompt: Text{"/role cap set 写 shell 脚本，修测试", "/role cap set Writes shell scripts and mends tests"},
	}
	DemoRoster = DemoIdea{
		Title:  Text{"看机器人看到了什么", "See what the bots see"},
		Prompt: Text{"运行 botmux bots list，告诉我谁擅长什么", "Run botmux bots list and tell me who is good for what"},
		Script: Verbatim("[[run botmux bots list]]"),
	}
	DemoNoRole = DemoIdea{Title: Text{"删除角色：/role delete", "Take it back: /role delete"}, Prompt: Verbatim("/role delete")}
)

// DemoVoice speaks the words of DemoTour, whose Script then answers.
var DemoVoice = DemoIdea{
	Title:  Text{"发一条语音", "Send a voice message"},
	About:  Text{"先转写成文字给你看，再交给 CLI", "It is transcribed and shown, and then goes to the CLI"},
	Prompt: Text{"🎤 " + DemoTour.Prompt.Zh, "🎤 " + DemoTour.Prompt.En},
}
