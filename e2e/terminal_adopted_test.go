package e2e

import (
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

func TestAnAdoptedPanesLinkAndScreenShowOnlyTheCLI(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	t.Run("scripted", func(t *testing.T) { showsOnlyTheCLI(t, newWorld(t), scriptedByHand()) })
	// Gemini draws below the shell's rows, and not on the alternate screen.
	t.Run("gemini", func(t *testing.T) {
		testtool.Full(t)
		withRealCLI(t, "gemini", "gemini", func(t *testing.T, w *world) {
			cli := realByHand["gemini"]
			cli.ready = "Gemini CLI v" // its banner comes a moment after its input box
			showsOnlyTheCLI(t, w, cli)
		})
	})
}

func showsOnlyTheCLI(t *testing.T, w *world, cli handCLI) {
	cli.command = "seq -f private-%g 150 && " + cli.command
	h := startByHand(w, cli)
	expectIn(t, h.tmux.Run(t, "capture-pane", "-p", "-S", "-", "-t", cliPane), "private-9")
	topic, card, _ := h.adopt()
	w.reply(topic, "/screen")
	screen := w.Wait(sim.Under(topic), sim.Containing(cli.ready))
	expect(t, "the shell is in /screen", strings.Contains(screen.Content, "private"), false)

	b := newBrowser(t)
	b.open(buttonURL(t, card, "打开终端"))
	b.see(gridRows, cli.ready)
	b.screenshot("terminal-adopted")
	expect(t, "the shell's rows on the page", b.count(gridRows, "private"), 0)
	scrollback := evaluate[string](b, `new Promise((answer) => {
		const socket = new WebSocket("ws://" + location.host + location.pathname + "/socket" + location.search);
		socket.onmessage = ({ data }) => {
			const event = typeof data === "string" ? JSON.parse(data) : {};
			if (event.screen) socket.send("scrollback");
			if (event.scrollback) answer(event.scrollback);
		};
	})`)
	expect(t, "the shell is in the scrollback", strings.Contains(scrollback, "private"), false)
}
