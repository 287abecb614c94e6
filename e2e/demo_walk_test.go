package e2e

import (
	"os"
	"testing"

	"botmux/terminal/testtool"
)

func TestTheDemoWalksThroughTwoWorktrees(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "tmux")
	testtool.Need(t, "git")
	d := startDemo(t, os.Getenv("PATH"), "--cli", "scripted")
	b := newBrowser(t)
	b.open(d.link)
	step := func(title, outcome string) {
		t.Helper()
		b.click("#topic .ideas button", title)
		b.see("#topic .message", outcome)
	}
	edit := func(title string) {
		t.Helper()
		step(title, "sed -i")
		b.click("#topic .card button", "Allow")
		b.see("#topic .card", "1 file +1 −1")
	}
	b.click(".welcome button", "Fix a bug and merge it")
	b.see("#topic .card", "Worktree wt/1")
	edit("Have it fix")

	b.click("#chat .ideas button", "Try an idea and undo it")
	b.see("#topic .card", "Worktree wt/2")
	edit("Have it shout")
	step("/diff", `HELLO, $1!`) // without the other topic's fix
	step("/undo", "Turn 1 is undone")
	step("/close", "was removed")

	b.click(".tile", "/worktree")
	step("/diff", "Hello, ${1:-world}")
	step("/commit", "Committed")
	step("/merge", "Merge wt/1 → main")
	b.screenshot("demo-merge")
	b.click("#topic .card:has(header.blue) button", "Merge")
	b.see("#topic .message", "Merged wt/1 into main")
	b.phone()
	b.screenshot("demo-phone-merged")
	step("/close", "was removed")
}

func TestTheDemoTakesATopicToItsHostAndLeavesNothingBehind(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "tmux")
	d := startDemo(t, os.Getenv("PATH"), "--cli", "scripted")
	b := newBrowser(t)
	b.open(d.link)
	b.click(".welcome button", "Run on another machine")
	b.see("#topic .message", "will run in devbox:")
	b.click("#topic .ideas button", "Ask where it runs")
	b.click("#topic .card button", "Allow")
	b.see("#topic .card:not(:has(header))", "/workers/devbox-")
	b.click("#topic .ideas button", "See the hosts")
	b.see("#topic .card", "This topic runs on devbox")
	b.see("#topic .ideas button", "/host local")
	b.screenshot("demo-host")
	d.end()
}
