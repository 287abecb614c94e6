package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"botmux/control"
	"botmux/lark/api"
	"botmux/terminal/testtool"
)

// chatPage is the demo's page, as one part of a test finds it: Alice in the topic group, on a desktop.
type chatPage struct {
	*browser
	daemon *control.Client
}

const (
	answerCard = "#topic .card:not(:has(header))"
	readyCard  = "#topic .card:has(header.green)"
)

// TestTheDemosChatDoesWhatItShows shares one demo and one browser, which take longer to start than any part takes.
func TestTheDemosChatDoesWhatItShows(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "tmux")
	testtool.Need(t, "git")
	d := startDemo(t, os.Getenv("PATH"), "--cli", "scripted")
	shared := newBrowser(t)
	for _, part := range []struct {
		name string
		run  func(*testing.T, chatPage)
	}{
		{"Enter in a gate's comment decides nothing", enterDecidesNothing},
		{"a draft belongs to its chat and its person", draftsStayWhereTheyAre},
		{"a list counts on after a code block", aListCountsOn},
		{"a slow answer shows at once, under a Stop that stays still", stopStaysStill},
		{"only the newest card restarts and closes", onlyTheNewestCardCloses},
		{"Back on a phone goes up one level", backStaysInTheDemo},
		{"a reload keeps what was read", aReloadKeepsWhatWasRead},
		{"a topic's badge is its session's state", theBadgeIsTheSessionsState},
		{"all of a long command is in sight on a phone", aLongCommandWraps},
		{"a used picker is not recalled", aUsedPickerShrinks},
		{"a click that gets no answer shows no code", aLostClickIsExplained},
		{"a seventh tab works like the first", aSeventhTabWorks},
		{"a disbanded group leaves the page whole", aDisbandedGroupIsGone},
	} {
		t.Run(part.name, func(t *testing.T) {
			p := chatPage{&browser{t: t, ctx: shared.ctx}, control.NewClient(d.home(), patience)}
			p.desktop()
			p.open(d.link)
			p.see("#chat h2", "Engineering")
			part.run(t, p)
		})
	}
	d.end()
}

// start opens a topic, and waits until it is the one that is shown.
func (p chatPage) start(text string) {
	p.t.Helper()
	p.write("#chat", text)
	p.see("#topic .bubble", text)
}

func (p chatPage) valueOf(selector string) string {
	p.t.Helper()
	return evaluate[string](p.browser, matching(selector, "")+".at(-1).value")
}

func (p chatPage) reload() {
	p.t.Helper()
	p.do(chromedp.Reload())
	p.until(`document.querySelector(".chat-row")`)
}

func (p chatPage) back() {
	p.t.Helper()
	p.until("(history.back(), true)")
}

func enterDecidesNothing(t *testing.T, p chatPage) {
	p.start("/workflow run announce")
	p.click("#topic .card .field", "")
	p.insert("No, do not post")
	p.press("\r")
	p.insert("today")
	expect(t, "the comment", p.valueOf("#topic .card .field"), "No, do not post\ntoday")
	expect(t, "what a client's Enter would click", evaluate[string](p.browser, `document.querySelector("#topic .card [type=submit]").textContent`), "Reject")
	p.screenshot("demo-gate")

	p.click(".speakers button", "Bob")
	expect(t, "what Bob has typed", p.valueOf("#topic .card .field"), "")
	p.click(".speakers button", "Alice")
	p.click("#topic .card button", "Reject")
	p.see("#topic .card:has(header.red)", "Rejected by AliceNo, do not post\ntoday")
	p.see(".tile[aria-current] .badge.red", "Workflow announce")
	expect(t, "announcements", p.count(".tile", "Version 1.4 is out"), 0)
}

func draftsStayWhereTheyAre(t *testing.T, p chatPage) {
	file := filepath.Join(t.TempDir(), "private.png")
	must(t, os.WriteFile(file, []byte("private"), 0o600))
	holds := func(where, text string, files int) {
		t.Helper()
		expect(t, "the text "+where, p.valueOf("#chat textarea"), text)
		expect(t, "the files "+where, p.count("#chat .composer .badge", ""), files)
	}
	p.click("#chat textarea", "")
	p.insert("for the group")
	p.click(".speakers button", "Bob")
	holds("of Bob", "", 0)
	p.click(".speakers button", "Alice")
	p.click(".chat-row", "Coder")
	holds("in the DM at first", "", 0)
	p.click("#chat textarea", "")
	p.insert("only for you")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#chat input[type=file]"), []string{file}))
	p.see("#chat .composer .badge", "private.png")

	p.click(".chat-row", "Engineering")
	p.click("#chat :is(.ideas, .welcome) button", "Watch a card stream")
	p.see(answerCard, "Two tests")
	expect(t, "files in the group", p.count("#topic :is(.file, .picture)", ""), 0)
	holds("in the group", "for the group", 0)
	p.screenshot("demo")
	p.click(".chat-row", "Coder")
	holds("in the DM", "only for you", 1)
}

func aListCountsOn(t *testing.T, p chatPage) {
	p.start("[[say 1. first\\n   ```\\n   code\\n   ```\\n2. second]]")
	p.see(answerCard+" li", "second")
	expect(t, "the numbers", evaluate[string](p.browser, matching(answerCard+" ol", "")+".map((list) => list.start).join()"), "1,2")
}

func stopStaysStill(t *testing.T, p chatPage) {
	p.phone()
	p.start("[[say " + strings.Repeat(`more than a screen\n`, 40) + "]]")
	p.see(readyCard, "")
	p.see(answerCard, "more than a screen")
	p.write("#topic", "[[slow 1s]]")
	const working = "#topic .card:has(header.blue)"
	p.see(working+" .prose", "Counting")
	expect(t, "the buttons in sight", evaluate[string](p.browser, matching(working+" .button", "")+".map((b) => b.textContent).join()"), "Stop,Open terminal (local only)")
	expect(t, "paths in sight", p.count(working+" .prose", "greeter"), 0)

	// The same node, too: a click is lost if its button is replaced between the press and the release.
	p.until("window.stopButton = " + matching(working+" button", "Stop") + "[0]")
	const top = "stopButton.isConnected && stopButton.getBoundingClientRect().top"
	before, lines := evaluate[any](p.browser, top), evaluate[int](p.browser, fmt.Sprintf("document.querySelectorAll(%q).length", working+" br"))
	p.until(fmt.Sprintf("document.querySelectorAll(%q).length >= %d", working+" br", lines+2))
	expect(t, "where Stop is", evaluate[any](p.browser, top), before)
	p.screenshot("demo-phone-streaming")
	p.click(working+" summary", "More")
	p.see(working+" .prose", "greeter")
	p.screenshot("demo-phone-more")
	p.click(working+" button", "Stop")
	p.see("#topic .card header", "Stopped")
}

func onlyTheNewestCardCloses(t *testing.T, p chatPage) {
	p.start("[[say one]]")
	p.click(readyCard+" summary", "More")
	p.see(readyCard+" button", "Close session")
	p.write("#topic", "[[say two]]")
	p.until(matching(readyCard, "") + ".length === 2")
	p.gone(readyCard+" button", "Close session")
	p.click(readyCard+" summary", "More")
	expect(t, "open panels", p.count(readyCard+" button", "Get write link"), 2)
	expect(t, "Restart buttons", p.count(readyCard+" button", "Restart CLI"), 1)
	p.click(readyCard+" button", "Close session")
	p.see("#topic .card header", "Session closed")
}

func backStaysInTheDemo(_ *testing.T, p chatPage) {
	p.phone()
	p.start("/help")
	topic := evaluate[string](p.browser, "location.href")
	p.back()
	p.see("#chat h2", "Engineering")
	p.click("#chat .back", "")
	p.click(".chat-row", "On call")
	p.see("#chat h2", "On call")
	p.back()
	p.see(".chat-row", "On call")

	p.open("about:blank")
	p.open(topic) // as a link does
	p.see("#topic .bubble", "/help")
	p.reload()
	p.click("#topic .back", "")
	p.see("#chat h2", "Engineering")
	p.back()
	p.see(".chat-row", "On call")
}

func aReloadKeepsWhatWasRead(t *testing.T, p chatPage) {
	p.click(".chat-row", "On call")
	p.write("#chat", "@Coder /help")
	p.see("#chat .card", "/restart")
	p.click(".speakers button", "Bob")
	p.click(".chat-row", "Coder")
	p.click(".speakers button", "Alice")
	p.click(".chat-row", "Coder")
	p.reload()
	expect(t, "unread chats", p.count(".chat-row:has(.unread)", "On call"), 0)

	p.click(".speakers button", "Bob")
	p.click(".chat-row", "On call")
	p.write("#chat", "lunch?")
	p.see("#chat .bubble", "lunch?")
	p.click(".chat-row", "Engineering")
	p.click(".speakers button", "Alice")
	p.reload()
	p.until(matching(".chat-row", "On call") + `[0].querySelector(".unread")?.textContent === "1"`)
}

func theBadgeIsTheSessionsState(t *testing.T, p chatPage) {
	const badge = ".tile[aria-current] .badge.clip-text"
	p.start("[[run true]] [[slow 1s]] [[say " + strings.Repeat(`on\n`, 100) + "]]")
	p.click("#topic .card button", "Allow")
	p.see("#topic .card", "Allowed by")
	p.see(badge, "Working")
	p.click("#topic .card button", "Stop")
	p.see(badge, "Stopped")
	p.write("#topic", "/help")
	p.see("#topic .card", "/restart")
	expect(t, "the badge after another card", p.count(badge, "Stopped"), 1)
	p.write("#topic", "/close")
	p.see(badge, "Session closed")
	p.click("#topic .card button", "Resume session")
	p.gone(badge, "Session closed")
}

func aLongCommandWraps(t *testing.T, p chatPage) {
	command := "echo '<b>**" + strings.Repeat("harmless", 20) + "**</b>' " + strings.Repeat("and so on ", 10) + "&& rm -f x"
	p.phone()
	p.start("[[run " + command + "]]")
	const shown = "#topic .card:has(header.orange) pre"
	p.see(shown, command)
	hidden := evaluate[int](p.browser, "((e) => Math.max(e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight, Math.ceil(e.getBoundingClientRect().right - innerWidth)))("+matching(shown, command)+"[0])")
	expect(t, "pixels out of sight", hidden, 0)
	p.screenshot("demo-phone-command")
	p.click("#topic .card button", "Deny")
	p.see("#topic .card", "Denied by")
}

func aUsedPickerShrinks(t *testing.T, p chatPage) {
	p.start("/repo")
	p.click("#topic .card button", "Use the default directory")
	p.gone("#topic .card header", "Choose a project")
	expect(t, "recalled messages", p.count("#topic .message", "recalled"), 0)
	p.see("#topic .card", "Chose")
}

func aLostClickIsExplained(t *testing.T, p chatPage) {
	p.start("[[say anyone there]]")
	p.click(readyCard+" summary", "More")
	status, err := control.GetStatus.Call(t.Context(), p.daemon, api.None{})
	must(t, err)
	must(t, syscall.Kill(status.PID, syscall.SIGSTOP))
	defer func() { must(t, syscall.Kill(status.PID, syscall.SIGCONT)) }()
	p.click(readyCard+" button", "Get write link")
	p.see(".toast", "botmux did not answer that click")
	expect(t, "toasts with a code", p.count(".toast", "200341"), 0)
}

func aSeventhTabWorks(t *testing.T, p chatPage) {
	address := evaluate[string](p.browser, "location.href")
	for range 6 {
		ctx, closeTab := chromedp.NewContext(p.ctx)
		t.Cleanup(closeTab)
		must(t, chromedp.Do(ctx)) // the tab lives as long as the context of its first action
		p.browser = &browser{t: t, ctx: ctx}
		p.open(address)
		p.see(".daemon", "botmux is running")
	}
	p.desktop()
	p.start("/help")
}

func aDisbandedGroupIsGone(t *testing.T, p chatPage) {
	p.start("/group Short-lived")
	p.click(`#topic a[href*="/#/oc_"]`, "")
	p.see("#chat h2", "Short-lived")
	chat := evaluate[string](p.browser, `location.hash.split("/")[1]`)
	_, err := control.DisbandGroup.Call(t.Context(), p.daemon, control.GroupRef{ID: chat})
	must(t, err)
	p.gone(".chat-row strong", "Short-lived")
	p.reload()
	p.see("#chat h2", "Engineering")
}
