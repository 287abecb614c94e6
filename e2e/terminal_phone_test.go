package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/lark/sim"
	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

const keyBox = "#keys textarea"

// onThePhone opens a topic, and its write link at a phone's size.
func onThePhone(t *testing.T, w *world) (sim.Message, *browser) {
	topic := w.start().open("[[say hello]]")
	w.answer(topic, "hello")
	w.settled(topic)
	b := newBrowser(t)
	b.phone()
	b.spend(w.writeLink(w.terminalCard(topic)))
	b.see(readerRows, "● hello")
	return topic, b
}

// submit types into the key bar's box, and taps Enter.
func (b *browser) submit(text string) {
	b.t.Helper()
	b.click(keyBox, "")
	b.insert(text)
	b.click("#keys button", "Enter")
}

func (b *browser) boxHolds(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q).value === %q", keyBox, text))
}

func TestThePhonesEnterDecidesNothingUnseen(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	t.Run("scripted", func(t *testing.T) { oneMenuAtATime(t, newWorld(t)) })
	t.Run("claude-code", func(t *testing.T) {
		testtool.Full(t)
		withRealCLI(t, "claude-code", "claude", oneMenuAtATime)
	})
}

func oneMenuAtATime(t *testing.T, w *world) {
	w.bots[0]["disableCliBypass"] = true
	topic, b := onThePhone(t, w)
	ran := func(name string) bool { _, err := os.Stat(filepath.Join(w.work, name)); return err == nil }
	asked := func(command string) {
		b.until(fmt.Sprintf("%s.some((row) => row.textContent.trim() === %q)", matching(readerRows, command), command))
		b.see(readerRows, "1. Yes")
	}
	// Claude Code ignores a key that comes just as its menu opens.
	allow := func(name string, tap func()) {
		var tapped time.Time
		eventually(t, "the command "+name, func() bool {
			if time.Since(tapped) > 5*time.Second && strings.Contains(w.screen(w.pane()), "\n touch "+name) {
				tap()
				tapped = time.Now()
			}
			return ran(name)
		})
	}
	w.reply(topic, "[[run touch first]] [[run touch second]] [[say both decided]]")
	asked("touch first")
	allow("first", func() { b.submit("1") })
	asked("touch second")

	// Keys go in order, so once this has an outcome, an Enter that followed the digit would have arrived.
	// A menu ignores the text, which then stays. Claude Code may instead show its box, and queue the text.
	b.submit("no, wait")
	b.until(matching("#hint", "没有接收") + `.length && document.querySelector("` + keyBox + `").value === "no, wait" || ` +
		matching(readerRows, "❯ no, wait") + ".length && " + matching(readerRows, "1. Yes") + ".length")
	asked("touch second")
	b.screenshot("terminal-menu-phone")
	expect(t, "the second command ran", ran("second"), false)

	evaluate[string](b, fmt.Sprintf(`document.querySelector(%q).value = ""`, keyBox))
	allow("second", func() { b.click("#keys button", "Enter") })
	w.settled(topic)

	b.gone(readerRows, "1. Yes")
	b.see("#status", "就绪")
	b.submit("y") // in the input box, one character is a message
	eventually(t, "the message", func() bool { return w.lastRequest().Prompt == "y" })
}

func TestATextForACLIThatHasExitedIsKeptAndWakesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic, b := onThePhone(t, w)
	b.submit("/exit")
	eventually(t, "the CLI to exit", func() bool { return len(w.panes()) == 0 })
	const text = "first line\n[[say second line]]"
	b.submit(text)
	b.see("#hint", "正在唤醒")
	b.boxHolds(text)
	b.screenshot("terminal-waking-phone")
	eventually(t, "a new CLI", func() bool { return len(w.panes()) == 1 })
	eventually(t, "the page to show it", func() bool { return w.tmux("list-clients", "-t", w.pane().id) != "" })
	b.gone(readerRows, "/exit")
	b.see("#status", "就绪")
	b.see(readerRows, "bypass permissions")
	b.click("#keys button", "Enter")
	w.answer(topic, "second line")
	expect(t, "the prompt, whose lines stay apart", w.lastRequest().Prompt, text)
	b.boxHolds("")
}

func TestALongScriptedAnswerCanBeScrolledBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic, b := onThePhone(t, w)
	var answer strings.Builder
	for i := range 120 {
		fmt.Fprintf(&answer, `%d;\n`, 1000+i)
	}
	w.reply(topic, "[[say top\\n"+answer.String()+"bottom]]")
	w.answer(topic, "bottom")
	w.settled(topic)
	eventually(t, "dragging to reach the answer's top", func() bool {
		b.drag(300)
		return b.count(readerRows, "● top") == 1
	})
	expect(t, "rows of the answer", evaluate[int](b, matching(readerRows, ";")+`.filter((row) => /^ *\d{4};$/.test(row.textContent)).length`), 120)
}

func TestThePhoneKeepsIndentsEmojiAndASelection(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.phone()
	// A cell of tmux 3.3 holds 21 bytes, and tmux itself drops the fourth member of a family.
	for kind, emoji := range map[string]string{"pty": "👨‍👩‍👧‍👦", "tmux": "👨‍👩‍👧", "adopted": "👨‍👩‍👧"} {
		t.Run(kind, func(t *testing.T) {
			b := &browser{t: t, ctx: b.ctx}
			pane := scriptPanes[kind](t, `stty -echo; printf '%28sindented\n%120shint\nleft%60sright\n'; read x
				printf 'a`+emoji+`b\033[6Gc\n'; read x; seq 200; echo streamed; read x`)
			panetest.Await(t, pane, "right")
			b.spend(onePane{pane}.serve(t))
			row := func(text string) {
				t.Helper()
				b.until(fmt.Sprintf("%s[0]?.textContent === %q", matching(readerRows, text), text))
			}
			row(strings.Repeat(" ", 28) + "indented")
			row("  hint")
			row("left  right")
			must(t, pane.Press(t.Context(), terminal.Enter))
			b.until(matching(readerRows, "a"+emoji+"b c") + ".length")

			evaluate[any](b, "void getSelection().selectAllChildren("+matching(readerRows, "right")+"[0])")
			must(t, pane.Press(t.Context(), terminal.Enter))
			b.until(`document.querySelector("#grid").textContent.includes("streamed")`)
			b.see("#latest", "")
			expect(t, "the selection", evaluate[string](b, "getSelection().toString().trim()"), "left  right")
			evaluate[any](b, "void getSelection().removeAllRanges()")
			b.see(readerRows, "streamed")
		})
	}
}
