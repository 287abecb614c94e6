package e2e

import (
	"os"
	"testing"

	"botmux/terminal/testtool"
)

func TestInTheDemoBobIsVisiblyConfined(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "tmux")
	testtool.Need(t, "bwrap")
	d, b := startDemo(t, os.Getenv("PATH"), "--cli", "scripted"), newBrowser(t)
	b.open(d.link)
	b.see(".welcome button", "Confine a guest")
	b.screenshot("demo-ideas")
	b.click(".welcome button", "Confine a guest")
	b.click("#topic .card button", "Allow")
	b.see(answerCard, "../../botmux/bots.json")
	expect(t, "refusals for Alice", b.count(answerCard, "No such file"), 0)
	b.click("#topic .ideas button", "Have Bob try")
	b.click("#topic .card button", "Allow") // his access
	b.see("#topic .card", "Bob may talk in this chat")
	b.see("#topic .message", "now runs in a sandbox")
	b.click("#topic .card button", "Allow")
	b.see(answerCard, "No such file")
	b.screenshot("demo-guest")
}
