package texts

// The demo's groups.
var (
	DemoTopicGroup = Text{"研发话题群", "Engineering"}
	DemoGroup      = Text{"值班群", "On call"}
)

// Why something that a person did in the demo's chat had no effect.
var (
	DemoClickLost = Text{"botmux 没有回应这次点击。等它重新运行后，再点一次。", "botmux did not answer that click. Click again once it is running."}
	DemoRefused   = Text{"没有成功：%v", "That did not work: %v"}
)

// DemoIdea is something to try in the demo. Script is the mock model's directives for its Prompt.
type DemoIdea struct{ Title, About, Prompt, Script Text }

// What the demo offers to try.
var (
	DemoTour = DemoIdea{
		Title:  Text{"看卡片实时刷新", "Watch a card stream"},
		About:  Text{"卡片跟着 CLI 刷新，答案另发一条", "It follows the CLI; the answer is a new message"},
		Prompt: Text{"介绍一下这个项目", "Give me a tour of this project"},
		Script: Text{
			"[[slow 120ms]] [[say **greeter** 是一个打招呼的小脚本，一共三个文件：\n\n| 文件 | 作用 |\n|---|---|\n" +
				"| `greet.sh` | 向传入的名字问好 |\n| `test.sh` | 两个测试，其中一个没通过 |\n| `README.md` | 用法 |\n\n" +
				"不传名字时，它会输出 `Hello, !`。加个默认值就能修好：\n\n```sh\necho \"Hello, ${1:-world}!\"\n```]]",
			"[[slow 90ms]] [[say **greeter** is a tiny script that says hello. It has three files:\n\n| File | Purpose |\n|---|---|\n" +
				"| `greet.sh` | Greets the name that it is given |\n| `test.sh` | Two tests, one of which fails |\n| `README.md` | How to use it |\n\n" +
				"Without a name it prints `Hello, !`. A default would fix that:\n\n```sh\necho \"Hello, ${1:-world}!\"\n```]]",
		},
	}
	DemoApproval = DemoIdea{
		Title:  Text{"批准一条命令", "Approve a command"},
		About:  Text{"看清要执行什么，再点允许或拒绝", "See exactly what would run, then allow or deny"},
		Prompt: Text{"跑一下测试，告诉我结果", "Run the tests and tell me how they went"},
		Script: Text{"[[say 我来运行测试脚本。]] [[run sh test.sh]]", "[[say I will run the test script.]] [[run sh test.sh]]"},
	}
	DemoQuestion = DemoIdea{
		Title:  Text{"回答它的提问", "Answer its question"},
		About:  Text{"选项变成按钮，也可以自己写", "Options become buttons, and free text works too"},
		Prompt: Text{"先问问我想用哪种问候语", "Ask me which greeting I would like"},
		Script: Text{"[[ask 用哪种问候语？ | 你好 | Hello | Hola]]", "[[ask Which greeting should it use? | Hello | 你好 | Hola]]"},
	}
	DemoHandOff = DemoIdea{
		Title:  Text{"两个机器人协作", "Pair two bots"},
		About:  Text{"Coder 在同一话题里把活交给 Reviewer", "Coder hands over to Reviewer in the same topic"},
		Prompt: Text{"把 greet.sh 交给 Reviewer 评审", "Have Reviewer check greet.sh"},
		Script: Text{
			`[[run botmux send "@Reviewer ` + DemoReview.Prompt.Zh + `"]] [[say 已经交给 Reviewer。]]`,
			`[[run botmux send "@Reviewer ` + DemoReview.Prompt.En + `"]] [[say Reviewer has it now.]]`,
		},
	}
	DemoSchedule = DemoIdea{
		Title:  Text{"建一个定时任务", "Schedule a task"},
		About:  Text{"用大白话说时间，到点在原处执行", "It fires in the place where you set it"},
		Prompt: Text{"/schedule 1分钟后 " + DemoReminder.Prompt.Zh, "/schedule 1m " + DemoReminder.Prompt.En},
	}
	DemoWorkflow = DemoIdea{
		Title:  Text{"跑一个工作流", "Run a workflow"},
		About:  Text{"先起草，等你批准后才发出", "It drafts, and posts only once you approve"},
		Prompt: Text{"/workflow run announce", "/workflow run announce"},
	}
	DemoReplyMode = DemoIdea{
		Title:  Text{"改为在话题里回答", "Answer in topics"},
		About:  Text{"全群仍是一个会话，每个问题在自己的话题里得到回答", "Still one session for the group, with a topic for each question"},
		Prompt: Verbatim("/reply-mode shared"),
	}
	DemoOncall = DemoIdea{
		Title:  Text{"设为值班群", "Make it an on-call group"},
		About:  Text{"绑定后，Bob 在这里也能提问", "Once it is bound, Bob may ask here too"},
		Prompt: Text{"/oncall bind %s", "/oncall bind %s"},
	}
)

// What follows from those: the prompts of the second bot and of the scheduled task.
var (
	DemoReview = DemoIdea{
		Prompt: Text{"请评审 greet.sh", "please review greet.sh"},
		Script: Text{
			"[[say 发现一个问题：不传名字时 `$1` 是空的。建议改成 `${1:-world}`。]]",
			"[[say One finding: `$1` is empty when no name is given. I suggest `${1:-world}`.]]",
		},
	}
	DemoReminder = DemoIdea{
		Prompt: Text{"提醒我喝水", "remind me to stretch"},
		Script: Text{"[[say 到点了，喝口水吧。]]", "[[say Time to stand up and stretch.]]"},
	}
)

// DemoAlert is what the demo's alert says, and the prompt of its webhook.
var DemoAlert = DemoIdea{
	About:  Text{"最近 5 分钟，12% 的问候没有名字：“Hello, !”", "In the last 5 minutes, 12% of greetings had no name: “Hello, !”"},
	Prompt: Text{"查明这条告警的原因，先不要改动", "Find the cause of this alert, and change nothing yet"},
	Script: Text{
		"[[slow 60ms]] [[say **原因**：调用方没传名字时，`greet.sh` 第 2 行直接输出了空的 `$1`。\n\n**建议**：改成 `${1:-world}`。需要我改的话，在这里回复。]]",
		"[[slow 60ms]] [[say **Cause**: when a caller gives no name, line 2 of `greet.sh` prints the empty `$1`.\n\n**Suggestion**: make it `${1:-world}`. Reply here if I should.]]",
	},
}
