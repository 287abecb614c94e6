package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"botmux/adapters/scratch/scratchtest"
	"botmux/control"
	"botmux/lark/api"
	"botmux/store/config"
	"botmux/terminal/process"
	"botmux/terminal/testtool"
)

// demo is a running `botmux demo`, with a HOME and a TMPDIR of its own.
type demo struct {
	t         *testing.T
	cmd       *exec.Cmd
	stderr    bytes.Buffer
	link      string
	user, tmp string
}

func startDemo(t *testing.T, path string, args ...string) *demo {
	t.Helper()
	tmp, err := os.MkdirTemp("", "demo") // short, because it holds sockets
	must(t, err)
	d := &demo{t: t, cmd: exec.Command(binary(), append([]string{"demo"}, args...)...), user: t.TempDir(), tmp: tmp}
	d.cmd.Env, d.cmd.Stderr = []string{"HOME=" + d.user, "TMPDIR=" + tmp, "PATH=" + path}, &d.stderr
	stdout, err := d.cmd.StdoutPipe()
	must(t, err)
	must(t, d.cmd.Start())
	t.Cleanup(func() {
		if t.Failed() {
			log, _ := os.ReadFile(d.home().LogFile())
			t.Logf("the daemon's log:\n%s", log)
		}
		_ = d.cmd.Process.Signal(syscall.SIGINT)
		_ = d.cmd.Wait()
		_ = os.RemoveAll(tmp)
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the demo ended with %v: %s", d.cmd.Wait(), &d.stderr)
	}
	d.link = strings.TrimSpace(line)
	return d
}

func (d *demo) home() config.Home {
	homes, _ := filepath.Glob(filepath.Join(d.tmp, "*", "botmux"))
	return config.Home{Dir: strings.Join(homes, "")}
}

// end presses Ctrl+C, and checks that nothing is left: no CLI, no file, and nothing in the user's HOME.
func (d *demo) end() {
	d.t.Helper()
	sessions, err := control.ListSessions.Call(d.t.Context(), control.NewClient(d.home(), patience), control.SessionQuery{})
	must(d.t, err)
	must(d.t, d.cmd.Process.Signal(syscall.SIGINT))
	if err := d.cmd.Wait(); err != nil {
		d.t.Fatalf("%v: %s", err, &d.stderr)
	}
	for _, s := range sessions {
		if s.PID != 0 {
			eventually(d.t, "the end of the CLI "+strconv.Itoa(s.PID), func() bool {
				id, err := process.Identify(s.PID)
				return err != nil || !id.Alive()
			})
		}
	}
	for _, dir := range []string{d.tmp, d.user} {
		if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 0 {
			d.t.Errorf("the demo left %v", left)
		}
	}
}

func (b *browser) write(pane, text string) {
	b.t.Helper()
	b.click(pane+" textarea", "")
	b.insert(text)
	// As one event, since a separate character would ignore preventDefault.
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r"})
	must(b.t, err)
}

func TestTheDemoInABrowser(t *testing.T) {
	needBrowser(t)
	testtool.Need(t, "tmux")
	testtool.Need(t, "git")
	d := startDemo(t, os.Getenv("PATH"), "--cli", "scripted")
	b := newBrowser(t)
	b.open(d.link)
	b.see(".daemon", "A scripted CLI, not a real AI")
	expect(t, "the secret is in the address", strings.Contains(evaluate[string](b, "location.href"), "t="), false)
	b.screenshot("demo-welcome")

	b.click(".welcome button", "Watch a card stream")
	b.see("#topic .card:has(header.blue)", "is a tiny script")
	b.see("#topic .card:not(:has(header)) td", "Two tests")
	b.see("#topic .card header.green", "")

	b.click("#chat .ideas button", "Approve a command")
	b.see("#topic .card:has(header.orange)", "sh test.sh")
	b.screenshot("demo-approval")
	b.click("#topic summary", "Tool steps")
	b.click(".speakers button", "Bob")
	b.click("#topic .card button", "Allow")
	b.see(".toast", "operator")
	b.click(".speakers button", "Alice")
	b.click("#topic .card button", "Allow")
	b.see("#topic .card:not(:has(header))", "FAIL greets without a name")
	b.see("#topic .card:has(header.green) details[open]", "sh test.sh") // it stayed open through the updates

	b.click("#chat .ideas button", "Answer its question")
	b.click("#topic .card input", "")
	b.insert("Ahoy <b>there</b>")
	b.screenshot("demo-question")
	b.press("\r")
	b.see("#topic .card:not(:has(header))", "Ahoy <b>there</b>")

	b.write("#topic", "go on\n[[slow 200ms]] [[say one two three four five six seven eight survived]]")
	b.see("#topic .card:has(header.blue)", "one")
	terminal := evaluate[string](b, `document.querySelector("#topic .card a[href*='/s/']").href`)
	b.click(".daemon button", "Crash it")
	b.see(".daemon", "botmux is starting")
	b.see("#topic .card:not(:has(header))", "survived")
	b.gone("#topic .card header.blue", "")
	expect(t, "answers after the crash", b.count("#topic .card:not(:has(header))", "survived"), 1)
	status, err := control.GetStatus.Call(t.Context(), control.NewClient(d.home(), patience), api.None{})
	must(t, err)
	expectIn(t, terminal, status.WebURL+"/s/") // a link from before the crash still opens

	b.click("#chat .ideas button", "Pair two bots")
	b.click("#topic .card button", "Allow")
	b.see("#topic .message:has(.avatar.purple)", "One finding")
	b.screenshot("demo-bots")

	b.write("#chat", "@Coder /repo")
	b.until(`((e) => e && (e.selectedIndex = 2, e.dispatchEvent(new Event("change"))))(document.querySelector("#topic .card select"))`)
	b.see("#topic .message", "projects/notes")

	b.click("#chat .ideas button", "Run a workflow")
	b.click("#topic .card button", "Approve")
	b.see(".tile", "Version 1.4 is out")

	b.write("#chat", "@Coder /group War room")
	b.click(`#topic a[href*="/#/oc_"]`, "")
	b.see("#chat h2", "War room")
	d.end()
	b.see(".daemon", "The demo has ended")
}

func TestTheDemoOnAPhoneInChinese(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	d := startDemo(t, os.Getenv("PATH"), "--cli", "scripted", "--lang", "zh")
	b := newBrowser(t)
	b.phone()
	b.open(d.link)
	b.see(".welcome", "在聊天里驱动")
	b.screenshot("demo-phone-welcome")

	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 120, 40))))
	files := []string{filepath.Join(t.TempDir(), "构建.log"), filepath.Join(t.TempDir(), "shot.png")}
	must(t, os.WriteFile(files[0], []byte("FAIL"), 0o600))
	must(t, os.WriteFile(files[1], picture.Bytes(), 0o600))
	b.click("#chat .back", "")
	b.screenshot("demo-phone-chats")
	b.click(".chat-row", "Coder")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#chat input[type=file]"), files))
	b.see(".composer .badge", "shot.png")
	b.write("#chat", "看看 <img src=x onerror=alert(1)>\n[[echo]]")
	b.see("#chat .bubble", "<img src=x onerror=alert(1)>")
	b.until(`document.querySelector("#chat .picture").naturalWidth === 120`)
	b.click("#chat .replies", "")
	b.see("#topic .card:not(:has(header))", "构建.log")

	b.click("#topic .back", "")
	b.click("#chat .back", "")
	b.click(".speakers button", "Bob")
	b.click(".chat-row", "值班群")
	b.write("#chat", "@Coder 你好")
	b.click("#chat .back", "")
	b.click(".speakers button", "Alice")
	b.click(".chat-row", "值班群")
	b.click("#chat .ideas button", "设为值班群")
	b.see("#chat .message:not(.mine)", "greeter")
	b.screenshot("demo-phone-group")

	b.click("#chat .back", "")
	b.click(".chat-row", "研发话题群")
	b.click(".welcome button", "看卡片实时刷新")
	b.see("#topic .card header", "就绪")
	b.see("#topic .card:not(:has(header)) td", "两个测试")
	b.fitsWidth()
	b.screenshot("demo-phone-topic")

	b.desktop()
	b.click("aside .globe", "")
	b.see(".daemon", "botmux is running")
	b.open(evaluate[string](b, `document.querySelector("aside footer a").href`))
	b.see("td", "介绍一下这个项目")
	d.end()
}

func TestTheDemoRunsTheRealClaudeCodeOnTheMockModel(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "claude")
	testtool.Need(t, "tmux")
	scratchtest.Isolate(t, func(t *testing.T) {
		d := startDemo(t, os.Getenv("PATH"), "--mock-model")
		b := newBrowser(t)
		b.open(d.link)
		b.see(".daemon", "The real Claude Code, with a mock model")
		b.write("#chat", "Give me a tour of this project")
		b.see("#topic .card:not(:has(header)) td", "Two tests")
		b.see("#topic .card header.green", "Claude Code")
		b.write("#topic", "Run the tests and tell me how they went")
		b.see("#topic .card header", "Needs input")
		b.see("#topic .card:has(header.orange) pre", "sh test.sh")
		b.screenshot("demo-claude")
		b.click("#topic .card button", "Allow")
		b.see("#topic .card:not(:has(header))", "FAIL greets without a name")

		file := filepath.Join(d.home().Dir, "..", "projects", "greeter", "test.sh")
		b.phone()
		b.write("#topic", fmt.Sprintf(`[[tool Read {"file_path":%[1]q}]] [[tool Edit {"file_path":%[1]q,"old_string":"by name","new_string":"by its name"}]]`, file))
		b.see("#topic .card:has(header.orange) pre", "test.sh\n2 \u2007 check() {")
		b.see("#topic .card pre.red", `5 - check "greets by name"`)
		b.see("#topic .card pre.green", `5 + check "greets by its name"`)
		b.screenshot("demo-phone-edit")
		d.end()
	})
}

func TestTheDemoNeedsItsSecretAndNoOtherProgram(t *testing.T) {
	d := startDemo(t, t.TempDir(), "--cli", "scripted")
	base, secret, _ := strings.Cut(d.link, "/?t=")
	for _, route := range []string{
		"GET /", "GET /?t=guess", "GET /events", "GET /dashboard", "GET /files/a/b",
		"POST /api/say", "POST /api/act", "POST /api/recall", "POST /api/lang", "POST /api/crash",
	} {
		expect(t, route, statusOf(t, base, route, ""), http.StatusUnauthorized)
	}

	call := func(method, path, contentType string, body io.Reader) io.Reader {
		request, err := http.NewRequestWithContext(t.Context(), method, base+path, body)
		must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {contentType}}
		response, err := (&http.Client{Timeout: patience}).Do(request)
		must(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		return response.Body
	}
	events := bufio.NewReader(call(http.MethodGet, "/events", "", nil))
	next := func(holding string) string {
		for {
			line, err := events.ReadString('\n')
			if must(t, err); strings.Contains(line, holding) {
				return strings.TrimPrefix(line, "data: ")
			}
		}
	}
	var first struct {
		World struct{ Accounts, Chats []struct{ ID string } }
	}
	must(t, json.Unmarshal([]byte(next("data: ")), &first))
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range map[string]string{"as": first.World.Accounts[0].ID, "chat": first.World.Chats[0].ID, "text": "remind me to stretch"} {
		must(t, form.WriteField(name, value))
	}
	must(t, form.Close())
	call(http.MethodPost, "/api/say", form.FormDataContentType(), &body)
	next("Time to stand up and stretch.")
	d.end()
	expectIn(t, d.stderr.String(), "the scripted CLI")
}
