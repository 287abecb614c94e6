package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"botmux/terminal/testtool"
)

// browser is one tab of a Chromium of its own. Its methods wait for what they
// need, and fail the test. So does an exception in the page, or a breach of its content policy.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// needBrowser returns the path of Chromium or Chrome.
func needBrowser(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return testtool.Need(t, "chromium")
}

// newBrowser opens a window of desktop size.
func newBrowser(t *testing.T) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(needBrowser(t)), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(allocator)
	console, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range console {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" {
				t.Errorf("in the page: %v", message)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-done })
	b := &browser{t: t, ctx: ctx}
	b.desktop()
	return b
}

// do runs any chromedp actions.
func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) desktop() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(1360, 860))
}

func (b *browser) phone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateScale(2), chromedp.EmulatePortrait, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// evaluate returns the value of a JavaScript expression.
func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// until waits for a JavaScript expression to be truthy, also across a reload.
func (b *browser) until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			b.screenshot("failure")
			b.t.Fatalf("waited for %s (%v). The page says:\n%s", expression, err, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// matching is an expression for the visible elements of a selector whose text holds text.
func matching(selector, text string) string {
	args, _ := json.Marshal([]string{selector, text})
	return fmt.Sprintf(`(([s, text]) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility() && e.textContent.includes(text)))(%s)`, args)
}

// see waits for an element that holds text, which may be empty.
func (b *browser) see(selector, text string) {
	b.t.Helper()
	b.until(matching(selector, text) + ".length")
}

// gone waits until no element holds text.
func (b *browser) gone(selector, text string) {
	b.t.Helper()
	b.until("!" + matching(selector, text) + ".length")
}

func (b *browser) count(selector, text string) int {
	b.t.Helper()
	return evaluate[int](b, matching(selector, text)+".length")
}

// click clicks the last element that holds text, once it is enabled and nothing
// covers it. It does so in one step, because a live page moves between two.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	b.until(`((e) => {
		if (!e || e.disabled) return false;
		e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getClientRects()[0];
		if (!e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
		e.focus();
		e.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
		return true;
	})(` + matching(selector, text) + `.at(-1))`)
}

// insert enters text where the focus is, as an input method does.
func (b *browser) insert(text string) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		b.t.Fatal(err)
	}
}

// press presses keys; "\r" is Enter, and package kb has the others.
func (b *browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// fitsWidth fails the test if the page scrolls sideways.
func (b *browser) fitsWidth() {
	b.t.Helper()
	if extra := evaluate[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); extra > 0 {
		b.t.Errorf("the page is %d px wider than the window", extra)
	}
}

// screenshot saves name.png in the directory BOTMUX_TEST_SCREENSHOTS, if that is set.
func (b *browser) screenshot(name string) {
	b.t.Helper()
	dir := os.Getenv("BOTMUX_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644)
	}
	if err != nil {
		b.t.Error(err)
	}
}
