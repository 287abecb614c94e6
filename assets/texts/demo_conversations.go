package texts

// The walk through background work, and back to a closed conversation.
var (
	DemoBackground = DemoIdea{
		Title:  Text{"在后台跑任务", "Leave work running"},
		About:  Text{"卡片列出后台任务，结束时会 @ 你", "The card lists it, and its end mentions you"},
		Prompt: Text{"在后台运行 sleep 20，不用等它结束。", "Run sleep 20 in the background, and do not wait for it."},
		Script: Text{
			`[[tool Bash {"command":"sleep 20","description":"等 20 秒","run_in_background":true}]] [[say 已经放到后台，结束时告诉你。]]`,
			`[[tool Bash {"command":"sleep 20","description":"Wait 20 seconds","run_in_background":true}]] [[say It is running. I will tell you when it ends.]]`,
		},
	}
	DemoRename   = DemoIdea{Title: Text{"起个名字：/rename", "Name the session: /rename"}, Prompt: Text{"/rename 后台演示", "/rename Background demo"}}
	DemoCloseNow = DemoIdea{Title: Text{"关闭，有后台任务会先问：/close", "Close it, which asks while work runs: /close"}, Prompt: Verbatim("/close")}
	DemoResume   = DemoIdea{Title: Text{"找回对话，列表在私聊里：/resume", "Find it again, in your direct messages: /resume"}, Prompt: Verbatim("/resume")}
)
