package texts

// The demo's walks through two worktrees.
var (
	DemoFixApart = DemoIdea{
		Title:  Text{"修一个 bug 并合并", "Fix a bug and merge it"},
		About:  Text{"在话题自己的工作树里改，看 diff，再合并", "In the topic's own worktree: edit, look at the diff, merge"},
		Prompt: Verbatim("/worktree"),
	}
	DemoTryApart = DemoIdea{
		Title:  Text{"另开话题试一试，再撤销", "Try an idea and undo it"},
		About:  Text{"同时改同一个文件，两个话题互不影响", "A second topic edits the same file, and neither sees the other"},
		Prompt: Verbatim("/repo wt greeter"),
	}
	DemoFix = DemoIdea{
		Title:  Text{"让它修复 greet.sh", "Have it fix greet.sh"},
		Prompt: Text{"让 greet.sh 在没有名字时向 world 问好", "Make greet.sh greet the world when it gets no name"},
		Script: Text{demoFix + " [[say 加上了默认值 `world`。]]", demoFix + " [[say It now falls back on `world`.]]"},
	}
	DemoShout = DemoIdea{
		Title:  Text{"让它把问候改成大写", "Have it shout"},
		Prompt: Text{"把 greet.sh 的问候语改成大写", "Make greet.sh shout its greeting"},
		Script: Text{demoShout + " [[say 现在是 `HELLO`。]]", demoShout + " [[say It says `HELLO` now.]]"},
	}
	DemoDiff   = DemoIdea{Title: Text{"查看改动：/diff", "See what changed: /diff"}, Prompt: Verbatim("/diff")}
	DemoUndo   = DemoIdea{Title: Text{"撤销这一轮：/undo", "Take it back: /undo"}, Prompt: Verbatim("/undo")}
	DemoCommit = DemoIdea{Title: Text{"提交：/commit", "Commit it: /commit"}, Prompt: Text{"/commit 没有名字时向 world 问好", "/commit Greet the world by default"}}
	DemoMerge  = DemoIdea{Title: Text{"合并进 main：/merge", "Merge it into main: /merge"}, Prompt: Verbatim("/merge")}
	DemoClose  = DemoIdea{Title: Text{"关闭话题，清理工作树：/close", "Close it, and its worktree goes: /close"}, Prompt: Verbatim("/close")}
)

const (
	demoFix   = `[[run sed -i.old 's/[$]1/${1:-world}/' greet.sh && rm greet.sh.old && sh test.sh]]`
	demoShout = `[[run sed -i.old s/Hello/HELLO/ greet.sh && rm greet.sh.old && sh greet.sh Alice]]`
)
