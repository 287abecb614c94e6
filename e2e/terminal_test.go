package e2e

import (
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"botmux/assets/texts"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

const (
	gridRows   = "#grid .xterm-rows > div"
	readerRows = "#reader div"
)

func buttonURL(t testing.TB, m sim.Message, label string) string {
	t.Helper()
	button, ok := m.Card.Button(label)
	expect(t, "the card has "+label, ok, true)
	return button.URL
}

// terminalCard is the newest card in a topic with the terminal's buttons.
func (w *world) terminalCard(topic sim.Message) sim.Message {
	w.t.Helper()
	cards := w.WaitN(1, sim.Under(topic), sim.WithButton("获取操作链接"))
	return cards[len(cards)-1]
}

// writeLink has Ann ask for one, and returns it from her direct messages.
func (w *world) writeLink(card sim.Message) string {
	w.t.Helper()
	links := []sim.Filter{sim.Not(sim.In(w.group)), sim.WithButton("打开可操作终端")}
	before := len(w.Messages(links...))
	eventually(w.t, "the click not to be taken for a repeat", func() bool { return w.Click(w.ann, card, "获取操作链接").Content != texts.ClickRepeated.Zh })
	return buttonURL(w.t, w.WaitN(before+1, links...)[before], "打开可操作终端")
}

// spend opens a write link, and uses it up.
func (b *browser) spend(link string) {
	b.t.Helper()
	b.open(link)
	b.click("#enter", "")
	b.see("#access", "可操作")
}

// compose types as a Chinese input method does: spelling first, then the chosen text in its place.
func (b *browser) compose(spelling, text string) {
	b.t.Helper()
	for i := range len(spelling) {
		_, err := chromedp.Call(b.ctx, input.ImeSetComposition,
			input.ImeSetCompositionParams{Text: spelling[:i+1], SelectionStart: int64(i + 1), SelectionEnd: int64(i + 1)})
		must(b.t, err)
	}
	b.insert(text)
}

func TestBrowsersTypeIntoTheRealClaudeCode(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	needBrowser(t)
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		w.start()
		topic := w.open(`修复登录测试 [[run echo 12 passed]] [[say 已修复 **会话过期** 的判断，12 个测试全部通过 🎉]]`)
		w.answer(topic, "全部通过")
		w.settled(topic)
		card, b := w.terminalCard(topic), newBrowser(t)

		b.open(buttonURL(t, card, "打开终端"))
		b.see("#access", "只读")
		b.see(gridRows, "全部通过 🎉")
		b.click("#grid .xterm-screen", "")
		b.strike("stray\r")

		b.spend(w.writeLink(card))
		b.see(gridRows, "全部通过")
		b.compose("zhuomian", "桌面")
		b.see(gridRows, "桌面")
		b.strike(" [[say from the desktop]]")
		b.see(gridRows, "desktop]]")
		b.strike("\r")
		w.Wait(sim.Under(topic), sim.Containing("🖥️ 终端本地对话"), sim.Containing("from the desktop"))
		expect(t, "the desktop's prompt", w.lastRequest().Prompt, "桌面 [[say from the desktop]]")
		b.see("#status", "就绪")
		b.screenshot("terminal-claude-desktop")

		b.phone()
		b.do(chromedp.Reload()) // the link is spent, but this browser stays in
		b.see(readerRows, "from the desktop")
		b.click("#keys textarea", "")
		b.compose("shouji", "手机")
		b.insert(" [[say from the phone]]")
		b.click("#keys button", "Enter")
		w.Wait(sim.Under(topic), sim.Containing("🖥️ 终端本地对话"), sim.Containing("from the phone"))
		expect(t, "the phone's prompt", w.lastRequest().Prompt, "手机 [[say from the phone]]")
		b.see(readerRows, "● from the phone")
		b.fitsWidth()
		b.screenshot("terminal-claude-phone")
		expect(t, "the pane's size", w.tmux("display", "-p", "-t", w.pane().id, "#{pane_width}x#{pane_height}"), "160x50")
		expect(t, "prompts from the read-only page", w.submissions("stray"), 0)
	})
}

func TestPageBehindAProxyOutlivesTheDaemonButNotItsAccess(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: w.web}) // which also replaces Host
		r.Out.URL.Path = strings.TrimPrefix(r.In.URL.Path, "/team/botmux")
	}})
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0) // the browser tries each connection strictly first
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	w.env = append(w.env, "BOTMUX_PUBLIC_URL="+proxy.URL+"/team/botmux")
	w.start()
	topic := w.open("<b>title</b> [[say before]]")
	w.answer(topic, "before")
	w.settled(topic)
	card, b := w.terminalCard(topic), newBrowser(t)
	b.trustAnyCertificate()
	readLink, link := buttonURL(t, card, "打开终端"), w.writeLink(card)
	expectIn(t, readLink, proxy.URL+"/team/botmux/s/")
	w.reply(topic, "/status")
	w.Wait(sim.Under(topic), isReply, sim.Containing(readLink))
	b.spend(link)
	b.see("h1", "<b>title</b>")
	b.see(gridRows, "● before")

	w.kill()
	b.see("#status", "重新连接中")
	w.tmux("send-keys", "-t", w.pane().id, "-l", "[[say during]]")
	w.start()
	b.see(gridRows, "[[say during]]")
	b.until(matching(gridRows, "● before") + ".length === 1")
	b.strike("\r")
	w.answer(topic, "during")

	operators := w.bots[0]["allowedUsers"]
	w.bots[0]["allowedUsers"] = []string{w.AddUser("Bob").OpenID(w.bot)}
	w.saveBots()
	b.see("#refusal", "不再是这个机器人的管理员")
	w.bots[0]["allowedUsers"] = operators
	w.saveBots()

	b.open(readLink)
	b.see(gridRows, "● during")
	id := w.sessions()[0].ID
	w.botmux("delete", id)
	b.see("#refusal", "会话已关闭")
	w.botmux("resume", id)
	b.open(link)
	b.see("#refusal", "链接无效")
	b.open(readLink)
	b.see("#hint", "休眠")
	_, secret, _ := strings.Cut(link, "token=")
	expect(t, "the write link is in the log", strings.Contains(w.output(), secret), false)
}

func TestWriteLinkGoesOnlyToTheOperatorWhoAsked(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	bob := w.AddUser("Bob")
	w.Join(w.group, bob, w.ann)
	topic := w.open("[[say hello]]")
	w.answer(topic, "hello")
	w.settled(topic)
	card := w.terminalCard(topic)
	expect(t, "a stranger's toast", w.Click(bob, card, "获取操作链接").Type, "error")

	lift := w.Inject(sim.Fault{Containing: "token=", Code: 230013, Msg: "Bot has NO availability to this user."})
	if toast := w.Click(w.ann, card, "获取操作链接"); !strings.Contains(toast.Content, "没能私聊") {
		w.answer(topic, "没能私聊") // it took too long for a toast
	}
	lift()
	expect(t, "links sent", len(w.Messages(sim.WithButton("打开可操作终端"))), 0)
	if first, second := w.writeLink(card), w.writeLink(card); first == second {
		t.Error("two requests gave one link")
	}
	for _, m := range w.Messages(sim.FromBot) {
		if strings.Contains(m.Content, "token=") && m.Chat != w.DM(w.ann, w.bot) {
			t.Errorf("a write link went astray: %v", m)
		}
	}
}

func TestTakenWebPortIsAClearError(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	squatter, err := net.Listen("tcp", w.web)
	must(t, err)
	defer squatter.Close()
	w.saveBots()
	_, stderr, status := w.try("run")
	expect(t, "exit status", status, 1)
	expectIn(t, stderr, w.web+" is taken")
	expectIn(t, stderr, "BOTMUX_WEB_PROXY_BASE_PORT")
}
