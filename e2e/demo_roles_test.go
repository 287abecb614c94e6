package e2e

import (
	"os"
	"strings"
	"testing"

	"botmux/terminal/testtool"
)

func TestTheDemoHearsAVoiceAndGivesARoleThatTheDashboardEdits(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "tmux")
	d, b := startDemo(t, os.Getenv("PATH"), "--cli", "scripted"), newBrowser(t)
	b.open(d.link)
	b.click(".welcome button", "Send a voice message")
	b.see("#topic .message", "Heard: Give me a tour")
	b.see(answerCard, "tiny script")
	b.screenshot("demo-voice")

	b.click("#chat .ideas button", "Give it a role")
	b.see("#topic .message", "The role is saved")
	b.click("#topic .ideas button", "Hear how it talks")
	b.see(answerCard, "Ahoy")
	b.click("#topic .ideas button", "/role cap")
	b.see("#topic .message", "The capability is saved")
	b.click("#topic .ideas button", "See what the bots see")
	b.click("#topic .card button", "Allow")
	b.see(answerCard, "mends tests")

	origin, _, _ := strings.Cut(d.link, "/?")
	b.open(origin + "/dashboard")
	b.click("nav a", "Roles")
	b.see(".member", "old sea captain")
	b.click("[data-key=default] button", "Set")
	b.enter("[name=text]", "Be <b>brief</b>.")
	b.click("dialog button", "Save")
	b.see("[data-key=default]", "Be <b>brief</b>.")
	b.click("[data-key=capability] button", "Edit")
	b.enter("[name=text]", strings.Repeat("x", 120))
	b.click("dialog button", "Save")
	b.see("dialog .error", "the limit is 120")
	b.click("dialog button", "Cancel")
	b.click("header button", "Add a role")
	b.enter("[name=text]", "Be calm.")
	b.click("dialog button", "Save")
	b.see(".member", "Be calm.")
	b.screenshot("roles")
	b.phone()
	b.fitsWidth()
	b.screenshot("roles-phone")
	b.click("[data-key=default] button", "Delete")
	b.confirm("Delete")
	b.gone(".member", "brief")
}
