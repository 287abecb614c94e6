package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/feature/schedules"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

// board is the dashboard of a demo.
type board struct {
	*browser
	demo   *demo
	client *control.Client
}

// tab opens url in another tab of the same browser, which shares its cookies and its connections.
func (b *browser) tab(url string) *browser {
	b.t.Helper()
	ctx, closeTab := chromedp.NewContext(b.ctx)
	b.t.Cleanup(closeTab)
	must(b.t, chromedp.Do(ctx)) // a tab lives as long as the context of its first action
	tab := &browser{t: b.t, ctx: ctx}
	tab.desktop()
	tab.open(url)
	return tab
}

// doubleClick clicks twice with the mouse where an element is, and runs between before the second click.
func (b *browser) doubleClick(selector, text string, between func()) {
	b.t.Helper()
	b.see(selector, text)
	at := evaluate[[2]float64](b, `((e) => (e.scrollIntoView({block: "center"}), e = e.getBoundingClientRect(), [e.x + e.width / 2, e.y + e.height / 2]))(`+matching(selector, text)+`[0])`)
	for count, then := range []func(){between, func() {}} {
		for _, kind := range []string{"mousePressed", "mouseReleased"} {
			var event input.DispatchMouseEventParams
			raw, _ := json.Marshal(map[string]any{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": count + 1})
			must(b.t, json.Unmarshal(raw, &event))
			_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event)
			must(b.t, err)
		}
		then()
	}
}

// page shows one of the dashboard's pages afresh, and records from then on what it posts.
func (d board) page(name string) {
	d.t.Helper()
	evaluate[bool](d.browser, `(window.stale = true, location.hash = "`+name+`", location.reload(), true)`)
	d.until(`!window.stale && document.querySelector("main h1")`)
	evaluate[bool](d.browser, `((fetch) => {
		window.posts = [];
		window.open = (link) => (window.opened = link);
		window.fetch = async (url, init) => {
			if (init?.method === "POST") posts.push(url.split("/").at(-1));
			await window.held;
			return fetch(url, init);
		};
		return true;
	})(window.fetch)`)
}

func (d board) posts() string { return evaluate[string](d.browser, `posts.splice(0).join()`) }

// whileHeld keeps the page's requests in flight for as long as act runs.
func (d board) whileHeld(act func()) {
	evaluate[bool](d.browser, `Boolean(window.held = new Promise((release) => (window.release = release)))`)
	act()
	evaluate[bool](d.browser, `(release(), true)`)
}

// topicGroup is the first of the demo's groups.
func (d board) topicGroup() control.Group {
	list, err := control.ListGroups.Call(d.t.Context(), d.client, api.None{})
	must(d.t, err)
	return list.Groups[0]
}

// addTask schedules a task of the first bot in the topic group.
func (d board) addTask(prompt string) schedules.Schedule {
	task, err := schedules.Add.Call(d.t.Context(), d.client, schedules.Draft{When: "every 24h", Prompt: prompt, Chat: d.topicGroup().ID})
	must(d.t, err)
	return task
}

func TestTheDashboardOfADemo(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "tmux")
	testtool.Need(t, "git")
	running := startDemo(t, os.Getenv("PATH"), "--cli", "scripted")
	b := newBrowser(t)
	b.open(running.link)
	b.see(".daemon", "")
	origin, _, _ := strings.Cut(running.link, "/?")
	b.open(origin + "/dashboard")
	b.see(".figure", "2/2")
	d := board{b, running, control.NewClient(running.home(), patience)}
	task := d.addTask("Tidy the changelog [[say tidied]]")
	_, err := schedules.RunNow.Call(t.Context(), d.client, schedules.Ref{ID: task.ID})
	must(t, err)
	b.see("tr:has(.badge.green)", "Tidy the changelog")

	for _, step := range []struct {
		name string
		run  func(board)
	}{
		{"a filter shows what it applies", filtersShowWhatTheyApply},
		{"the search finds a bot and says when nothing matches", searchFindsBots},
		{"Space on a box keeps the focus", spaceKeepsTheFocus},
		{"a double click acts once", doubleClicksActOnce},
		{"a button takes no click while its request is in flight", busyButtonsTakeNoClick},
		{"Locate opens the topic in the demo", locateOpensTheDemo},
		{"a run is shown in words, with its parameters", runsAreShownInWords},
		{"workflows are described in the reader's language", workflowsAreDescribed},
		{"an answer with no text of its own gets one", failuresHaveWords},
		{"eight tabs all stay live", manyTabsStayLive},
		{"nothing claims to reach a group that the bot has left", leftGroupsAreRefused},
		{"a replaced link takes the data away and says what to do", replacedLinksSaySo},
	} {
		t.Run(step.name, func(t *testing.T) {
			step.run(board{&browser{t: t, ctx: b.ctx}, running, d.client})
		})
	}
}

func filtersShowWhatTheyApply(d board) {
	d.page("sessions")
	const status, cli = `select[aria-label=Status]`, `select[aria-label=CLI]`
	shown := func(box string) string {
		return evaluate[string](d.browser, `document.querySelector("`+box+`").selectedOptions[0].text`)
	}
	name := evaluate[string](d.browser, `document.querySelector("`+cli+`").options[1].value`)
	for range 2 {
		d.choose(status, "asleep")
		d.gone("tr", "Tidy")
		expect(d.t, "the status box", shown(status), "Asleep")
		d.choose(status, "open")
		d.see("tr", "Tidy")
		expect(d.t, "the status box", shown(status), "Open")
		d.choose(cli, name)
		expect(d.t, "the CLI box", shown(cli), name)
		d.choose(cli, "")
		expect(d.t, "the CLI box", shown(cli), "Every CLI")
	}
}

func searchFindsBots(d board) {
	d.page("sessions")
	d.click("input[type=search]", "")
	d.insert("Coder tidy")
	d.see("tr", "Tidy")
	d.see("td small", "asks first")
	d.insert("x")
	d.see(".empty", "No session matches")
	d.press("\b")
	d.see("tr", "Tidy")
}

func spaceKeepsTheFocus(d board) {
	d.page("sessions")
	evaluate[bool](d.browser, `(document.querySelector("td input").focus(), true)`)
	d.press(" ")
	d.see("button", "Close selected (1)")
	d.press(" ")
	d.gone("button", "Close selected")
	d.until(`document.activeElement.matches("td input:not(:checked)")`)
	d.click("button", "Select all")
	d.see("td input:checked", "")
}

func doubleClicksActOnce(d board) {
	d.page("schedules")
	// The second click comes only once the first has had its effect, which is the harder case.
	d.doubleClick("td button", "Pause", func() { d.see("td button", "Resume") })
	d.doubleClick("td button", "Resume", func() { d.see("td button", "Pause") })
	expect(d.t, "the posts", d.posts(), "pause,resume")
	d.doubleClick("td button", "Run now", func() { d.see(".toast", "fired"); d.gone("[aria-busy]", "") })
	expect(d.t, "the posts", d.posts(), "run")
	evaluate[bool](d.browser, `(`+matching("td button", "Pause")+`[0].focus(), true)`)
	d.press(" ")
	d.until(`document.activeElement.textContent === "Resume"`)
	d.press(" ")
	d.see("td .badge", "Active")
}

func busyButtonsTakeNoClick(d board) {
	d.page("workflows")
	d.whileHeld(func() {
		d.click(".definition button", "Run")
		d.click(".definition button", "Run")
	})
	d.see("dialog", "")
	d.gone("[aria-busy]", "")
	expect(d.t, "dialogs", d.count("dialog", ""), 1)

	d.page("sessions")
	d.click("td button", "Close")
	d.confirm("Close")
	d.choose(".filters select", "closed")
	d.see("td button", "Resume")
	d.whileHeld(func() {
		d.click("td button", "Resume")
		d.click("td button", "Resume")
	})
	d.gone("td button", "Resume")
	d.see(".toast.success", "Resumed")
	expect(d.t, "the posts", d.posts(), "close,resume")
}

func locateOpensTheDemo(d board) {
	d.page("sessions")
	d.click("td button", "Locate")
	d.until("window.opened")
	link := evaluate[string](d.browser, "opened")
	if origin, _, _ := strings.Cut(d.demo.link, "?"); !strings.HasPrefix(link, origin) {
		d.t.Fatalf("Locate opens %s", link)
	}
	d.tab(link).see("#topic", "📍")
}

func runsAreShownInWords(d board) {
	d.page("workflows")
	d.click(`.definition[data-key*="announce"] button`, "Run")
	d.enter("input", "the <b>new</b> release")
	d.confirm("Start")
	d.see("dd", "the <b>new</b> release")
	d.click(".gate button", "Reject")
	d.enter("textarea", "not yet")
	d.confirm("Reject")
	d.see(".notice.error", "rejected by an operator in the dashboard: not yet")
	expect(d.t, "the code is shown", d.count("main", "InputValidationFailed"), 0)
	d.screenshot("dashboard-rejected")
	d.inChinese(func() {
		d.see(".notice.error", "控制台的管理员 已驳回：not yet")
		d.see(".events li", "运行失败")
		for _, raw := range []string{"rejected", "dashboard", "runFailed", "feishu-send"} {
			expect(d.t, raw+" is shown", d.count("main", raw), 0)
		}
		d.screenshot("dashboard-phone-rejected")
	})
}

// inChinese looks at the page in Chinese, on a phone.
func (d board) inChinese(look func()) {
	d.phone()
	d.click("aside .globe", "")
	defer d.desktop()
	defer d.click("aside .globe", "")
	look()
	d.fitsWidth()
}

func workflowsAreDescribed(d board) {
	dir := d.demo.home().WorkflowsDir()
	must(d.t, os.MkdirAll(dir, 0o700))
	own := `{"workflowId": "own", "version": 1, "description": "In my own words", "nodes": {"a": {"type": "subagent", "bot": "@self", "prompt": "hi"}}}`
	must(d.t, os.WriteFile(filepath.Join(dir, "own.workflow.json"), []byte(own), 0o600))
	d.page("workflows")
	d.see(".definition", "Draft an announcement")
	d.inChinese(func() {
		d.see(".definition", "起草一份公告")
		d.see(".definition", "In my own words")
		d.click(`.definition[data-key*="announce"] button`, "运行")
		d.see("dialog", "公告的主题")
		d.confirm("取消")
	})
}

func failuresHaveWords(d board) {
	d.page("schedules")
	evaluate[bool](d.browser, `Boolean(window.fetch = async () => new Response("<h1>Bad Gateway</h1>", {status: 502}))`) // as a proxy answers
	d.click("td button", "Run now")
	d.see(".toast.error", "Check that it is running")
}

func manyTabsStayLive(d board) {
	d.page("schedules")
	tabs := []*browser{d.browser}
	for range 7 {
		tabs = append(tabs, d.tab(evaluate[string](d.browser, "location.href")))
	}
	task := d.addTask("Water the plants")
	for _, tab := range tabs {
		tab.see("tr", "Water the plants")
	}
	_, err := schedules.Remove.Call(d.t.Context(), d.client, schedules.Ref{ID: task.ID})
	must(d.t, err)
}

func leftGroupsAreRefused(d board) {
	const cause = "no longer in that group"
	group := d.topicGroup()
	member := control.GroupBot{ID: group.ID, Bot: "coder"}
	_, err := control.LeaveGroup.Call(d.t.Context(), d.client, member)
	must(d.t, err)
	refused := func(label string) {
		d.t.Helper()
		evaluate[bool](d.browser, `(document.querySelector("#toasts").replaceChildren(), true)`)
		d.click("td button", label)
		d.see(".toast.error", cause)
	}
	d.page("sessions")
	d.choose(".filters select", "closed")
	d.click("input[type=search]", "")
	d.insert("tidy")
	refused("Locate")
	refused("Resume")

	d.page("schedules")
	d.see("td:has(.badge.red)", cause)
	refused("Run now")
	expect(d.t, "green badges", d.count("td .badge.green", ""), 0)
	d.screenshot("dashboard-left")
	d.inChinese(func() { d.see("td", "机器人已不在这个群里"); d.screenshot("dashboard-phone-left") })
	d.page("health")
	d.see(".notice.warning", "no longer in the group "+group.ID)
	d.inChinese(func() { d.see(".notice.warning", "已不在群") })

	_, err = control.JoinGroup.Call(d.t.Context(), d.client, member)
	must(d.t, err)
	d.gone(".notice.warning", "no longer")
	d.page("schedules")
	d.see("td .badge.green", "Active")
}

func replacedLinksSaySo(d board) {
	d.page("schedules")
	d.phone()
	d.click("aside .globe", "")
	fresh, err := control.GetDashboardLink.Call(d.t.Context(), d.client, control.DashboardRequest{Rotate: true})
	must(d.t, err)
	d.see("p", "已被新的链接替换")
	d.see("pre", "botmux dashboard")
	expect(d.t, "the data is shown", d.count("body", "Tidy"), 0)
	d.fitsWidth()
	d.screenshot("dashboard-phone-replaced")
	evaluate[bool](d.browser, `(localStorage.clear(), location.reload(), true)`)
	d.see("p", "It was replaced by a new one")
	d.open(fresh.Link)
	d.see(".figure", "2/2")
}

func TestABotThatIsRemovedInFeishuSaysWhatItCanNoLongerDo(t *testing.T) {
	w := newWorld(t).start()
	client := control.NewClient(config.Home{Dir: w.home}, patience)
	opener := w.Say(w.ann, w.group, "@Claude [[say hello]]")
	w.answer(opener, "hello")
	task, err := schedules.Add.Call(t.Context(), client, schedules.Draft{When: "every 24h", Prompt: "report", Chat: w.group.ID})
	must(t, err)
	warned := func() bool {
		status, err := control.GetStatus.Call(t.Context(), client, api.None{})
		return err == nil && strings.Contains(strings.Join(status.Bots[0].Warnings, ""), "open sessions there: 1, active tasks: 1")
	}
	w.Leave(w.group, w.bot, w.ann)
	eventually(t, "the warning", warned)
	_, err = schedules.RunNow.Call(t.Context(), client, schedules.Ref{ID: task.ID})
	expectIn(t, fmt.Sprint(err), "no longer in that group")

	w.Join(w.group, w.bot, w.ann)
	eventually(t, "the warning to go", func() bool { return !warned() })
	_, err = schedules.RunNow.Call(t.Context(), client, schedules.Ref{ID: task.ID})
	must(t, err)
}
