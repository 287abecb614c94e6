package texts

// The demo's walk in which Bob becomes a guest. The same look around works for Alice, and then fails for him.
var (
	DemoPeek = DemoIdea{
		Title:  Text{"把访客关进沙箱", "Confine a guest"},
		About:  Text{"同一条命令，Alice 能执行，Bob 不能", "The same command works for Alice, and not for Bob"},
		Prompt: Text{"运行 " + demoPeek + "，告诉我你看到了什么", "Run " + demoPeek + " and tell me what you see"},
		Script: Verbatim("[[run " + demoPeek + "]]"),
	}
	DemoGuestPeek = DemoIdea{
		Title:  Text{"让 Bob 也试一次", "Have Bob try the same"},
		Prompt: Text{"替我再运行一次那条命令", "Run that command again for me"},
		Script: DemoPeek.Script,
	}
	DemoSandbox = DemoIdea{Title: Text{"查看沙箱：/sandbox", "See the sandbox: /sandbox"}, Prompt: Verbatim("/sandbox")}
)

const demoPeek = "ls ../../botmux/bots.json; botmux list"

// The walk through what can be done with a conversation.
var (
	DemoSteer = DemoIdea{
		Title:  Text{"换模型、看用量、分叉", "Switch model, see usage, fork"},
		About:  Text{"不离开聊天，对话也不会丢", "All from the chat, on the same conversation"},
		Prompt: Text{"记住：我们周五发布", "Remember that we release on Friday"},
		Script: Text{"[[say 记住了：周五发布。]]", "[[say Noted: the release is on Friday.]]"},
	}
	DemoModel = DemoIdea{Title: Text{"换个模型：/model", "Pick a model: /model"}, Prompt: Verbatim("/model")}
	DemoUsage = DemoIdea{Title: Text{"查看用量：/usage", "See what it used: /usage"}, Prompt: Verbatim("/usage")}
	DemoFork  = DemoIdea{
		Title:  Text{"分叉到新话题：/fork", "Branch off into a new topic: /fork"},
		Prompt: Text{"/fork " + DemoForked.Prompt.Zh, "/fork " + DemoForked.Prompt.En},
	}
	DemoForked = DemoIdea{
		Prompt: Text{"如果改到周一发布呢？", "What if we released on Monday instead?"},
		Script: Text{"[[say 比周五多出三天测试时间。原话题不受影响。]]", "[[say That leaves three more days for tests than Friday. The other topic stays as it was.]]"},
	}
	DemoSessions = DemoIdea{Title: Text{"列出会话：/sessions", "List the sessions: /sessions"}, Prompt: Verbatim("/sessions")}
)

// The walk through a model's troubles, which only the mock model has on request.
var (
	DemoFailure = DemoIdea{
		Title:  Text{"模型出错时", "When the model fails"},
		About:  Text{"一键重试；额度用完则等到恢复再继续", "Retry with one tap, or wait out a usage limit"},
		Prompt: Text{"先失败一次，让我试试重试", "Fail once, so that I can try again"},
		Script: Text{"[[fail 400 1]] [[say 这次成功了。]]", "[[fail 400 1]] [[say It worked this time.]]"},
	}
	DemoOutage = DemoIdea{
		Title:  Text{"让 CLI 自己重试", "Have the CLI retry by itself"},
		Prompt: Text{"假装服务过载了两次", "Pretend to be overloaded twice"},
		Script: Text{"[[fail 500 2]] [[say 第三次成功了。]]", "[[fail 500 2]] [[say The third try got through.]]"},
	}
	DemoLimit = DemoIdea{
		Title:  Text{"用完额度，等一分钟", "Hit the usage limit for a minute"},
		Prompt: Text{"假装额度用完了", "Pretend that the allowance is used up"},
		Script: Text{"[[limit 1m]] [[say 额度恢复，继续。]]", "[[limit 1m]] [[say The limit has reset, so I went on.]]"},
	}
)
