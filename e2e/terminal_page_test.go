package e2e

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"botmux/store/storetest"
	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
	"botmux/terminal/pty"
	"botmux/terminal/testtool"
	"botmux/terminal/tmux"
	"botmux/terminal/web"
)

// onePane is a session that shows a shell script, whose output a test can choose to the byte.
type onePane struct{ terminal.Pane }

func (onePane) State(string) (web.State, error) {
	return web.State{Title: "script", Status: "ready"}, nil
}
func (onePane) MayOperate(string, string) bool     { return true }
func (onePane) Wake(context.Context, string) error { return nil }

func (p onePane) Watch(context.Context, string) (terminal.Pane, func(), error) {
	return p.Pane, func() {}, nil
}

// serve returns a write link to the pane.
func (p onePane) serve(t *testing.T) string {
	server := httptest.NewUnstartedServer(nil)
	terminals, err := web.New(web.Config{
		DB: storetest.Open(t), Sessions: p, URL: func() string { return server.URL }, Now: time.Now, Log: slog.New(slog.DiscardHandler),
	})
	must(t, err)
	server.Config.Handler = terminals.Handler()
	server.Start()
	t.Cleanup(server.Close)
	link, err := terminals.WriteLink("script", "ann")
	must(t, err)
	return link
}

// scriptPanes runs a script in each kind of pane.
var scriptPanes = map[string]func(t *testing.T, script string) terminal.Pane{
	"pty": func(t *testing.T, script string) terminal.Pane { return panetest.Shell(t, &pty.Backend{}, "a", script) },
	"tmux": func(t *testing.T, script string) terminal.Pane {
		testtool.Need(t, "tmux")
		home := t.TempDir()
		server, err := tmux.New(tmux.Config{Home: home, Self: binary()})
		must(t, err)
		t.Cleanup(panetest.Socket(tmux.Socket(home)).KillServer)
		return panetest.Shell(t, server, "a", script)
	},
	"adopted": func(t *testing.T, script string) terminal.Pane {
		socket, _ := panetest.UserTmux(t, "")
		pid, err := strconv.Atoi(socket.Run(t, "new-window", "-P", "-F", "#{pane_pid}", "sh", "-c", "echo '$ sh'; "+script)) // as a shell would have shown it
		must(t, err)
		id, err := process.Identify(pid)
		must(t, err)
		pane, err := new(tmux.Foreign).Pane(string(socket), "%1", id)
		must(t, err)
		return pane
	},
}

func (b *browser) trustAnyCertificate() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	must(b.t, err)
}

// strike presses keys as a keyboard does. press sends a key's character as an
// event of its own, which arrives although the page has handled the key.
func (b *browser) strike(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			must(b.t, err)
		}
	}
}

// drag moves one finger down the screen, or up if by is negative.
func (b *browser) drag(by float64) {
	b.t.Helper()
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
		must(b.t, err)
	}
	touch("touchStart", &input.TouchPoint{X: 200, Y: 400})
	for step := range 6 {
		touch("touchMove", &input.TouchPoint{X: 200, Y: 400 + by*float64(step+1)/6})
	}
	touch("touchEnd")
}

// The script sets its modes and prints half of 中 before the viewer comes, shows
// what it is sent, and last asks for the mouse as a full-screen program does.
const pageScript = `stty -echo -icanon -isig -icrnl
i=0; while [ $i -lt 120 ]; do i=$((i+1)); echo "row $i."; done
printf '\033[?1h\033[?2004h\033[38;2;255;128;0m橙色🙂\033[m https://example.com/a?b=1\n%0150d end\n\344\270' 0
show() { dd bs=1 count=$1 2>/dev/null | tr '\033\r\t\003' 'ERTC'; echo; }
show 1 >/dev/null; printf '\255文\n'
show 3
show 1 >/dev/null; printf '\033]52;c;Y29waWVk\007'
show 39
printf '\033[?1000h\033[?1006hfull screen\n'
show 5; sleep 600`

func TestPageShowsAndDrivesEveryKindOfPane(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	for kind, start := range scriptPanes {
		t.Run(kind, func(t *testing.T) {
			b := &browser{t: t, ctx: b.ctx}
			pane := start(t, pageScript)
			panetest.Await(t, pane, "0 end")
			defer func() {
				if screen, err := pane.Screen(t.Context()); t.Failed() {
					t.Logf("the pane ends in %q (%v)", screen.Lines[max(0, len(screen.Lines)-6):], err)
				}
			}()
			b.desktop()
			b.spend(onePane{pane}.serve(t))
			onADesktop(t, b, kind != "adopted")
			b.phone()
			b.do(chromedp.Reload())
			onAPhone(t, b)
		})
	}
}

func onADesktop(t *testing.T, b *browser, copies bool) {
	b.see(gridRows, "0 end")
	b.until(`[...document.querySelectorAll("#grid span")].some((s) => s.textContent.includes("橙") && getComputedStyle(s).color === "rgb(255, 128, 0)")`)
	evaluate[any](b, `void (navigator.clipboard.writeText = async (text) => (window.copied = text))`)
	b.strike("x")
	b.see(gridRows, "中文")
	expect(t, "replacement characters", b.count(gridRows, "\ufffd"), 0)
	b.strike(kb.ArrowUp)
	b.see(gridRows, "EOA") // the mode was set before the viewer came
	// The copy waits for a key: tmux 3.3 misdraws text that it reads together with a copy.
	b.strike("y")
	if copies {
		b.until(`window.copied === "copied"`)
	}

	evaluate[bool](b, `document.querySelector("#grid").dispatchEvent(new WheelEvent("wheel", {deltaY: -100, bubbles: true}))`)
	b.see(readerRows, "row 1.")
	b.see("#reader a", "https://example.com/a?b=1")
	expect(t, "rows in the scrollback", b.count(readerRows, "row "), 120)
	b.click("#latest", "")
	b.gone(readerRows, "row 1.")
}

func onAPhone(t *testing.T, b *browser) {
	b.see(readerRows, "EOA")
	b.fitsWidth()
	b.until(`((r) => r.scrollTop > 0 && r.scrollHeight - r.scrollTop - r.clientHeight < 4 && r.scrollWidth === r.clientWidth &&
		parseFloat(getComputedStyle(r).fontSize) >= 12)(document.querySelector("#reader"))`)
	eventually(t, "dragging to reach the scrollback", func() bool {
		b.drag(300)
		return b.count(readerRows, "row 1.") == 1
	})
	b.click("#latest", "")

	b.click("#keys textarea", "")
	b.compose("nihao", "你好")
	b.strike("\r")
	b.see(readerRows, "EOA")
	for _, key := range []string{"Esc", "Ctrl+C", "Tab", "Shift+Tab", "Left", "Up", "Down", "Right", "Enter", "Enter"} {
		b.click(`#keys [aria-label="`+key+`"]`, "")
	}
	b.see(readerRows, "E[200~你好E[201~RECTE[ZEODEOAEOBEOCRR")

	b.see(readerRows, "full screen")
	eventually(t, "dragging to scroll the program", func() bool {
		b.drag(300)
		return b.count(readerRows, "E[<64") == 1
	})
}
