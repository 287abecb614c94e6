package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"botmux/lark/feature/usage"
	"botmux/lark/sim"
)

// statusOf calls a route, such as "GET /events", with a bearer token if one is given.
func statusOf(t *testing.T, base, route, bearer string) int {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, base+path, nil)
	must(t, err)
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	return response.StatusCode
}

// apiRoutes reads the API's routes from its source, so that a new one cannot be forgotten.
func apiRoutes(t *testing.T) (routes []string) {
	t.Helper()
	files, err := filepath.Glob("../control/*.go")
	must(t, err)
	ofFeatures, err := filepath.Glob("../lark/feature/*/*.go")
	must(t, err)
	files = append(files, ofFeatures...)
	route, wildcard := regexp.MustCompile(`^(GET|POST|PUT|PATCH|DELETE) /`), regexp.MustCompile(`\{\w+\}`)
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		must(t, err)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok {
				if text, _ := strconv.Unquote(literal.Value); route.MatchString(text) {
					routes = append(routes, wildcard.ReplaceAllString(text, "x"))
				}
			}
		}
	}
	return routes
}

func TestEveryDashboardRouteRefusesACallerWithoutTheToken(t *testing.T) {
	w := newWorld(t).start()
	base, old, _ := strings.Cut(strings.TrimSpace(w.botmux("dashboard")), "/?t=")
	_, secret, _ := strings.Cut(strings.TrimSpace(w.botmux("dashboard", "--rotate")), "/?t=")
	routes := append(apiRoutes(t), "GET /", "GET /?t="+old, "GET /api/sessions?t="+secret)
	for _, route := range routes {
		expect(t, route+" without a token", statusOf(t, base, route, ""), http.StatusUnauthorized)
		expect(t, route+" with the old token", statusOf(t, base, route, old), http.StatusUnauthorized)
	}
	for _, route := range []string{"GET /api/sessions", "GET /api/schedules", "GET /api/groups", "GET /api/bots", "GET /api/workflow-runs", "GET /events", "GET /metrics"} {
		expect(t, route+" is among the routes", slices.Contains(routes, route), true)
		expect(t, route+" with the token", statusOf(t, base, route, secret), http.StatusOK)
	}
	expect(t, "health", statusOf(t, base, "GET /__health", ""), http.StatusOK)
	expect(t, "the profiler", statusOf(t, base, "GET /debug/pprof/", secret), http.StatusNotFound)
	expect(t, "the token is in the log", strings.Contains(w.output(), secret), false)
}

// enter types into a dialog's field.
func (b *browser) enter(field, text string) {
	b.t.Helper()
	b.click("dialog "+field, "")
	b.insert(text)
}

// confirm presses a dialog's button, and waits for the dialog to close.
func (b *browser) confirm(label string) {
	b.t.Helper()
	b.click("dialog .actions button", label)
	b.gone("dialog", "")
}

func (b *browser) choose(selector, value string) {
	b.t.Helper()
	b.until(`((e) => (e.value = "` + value + `", e.dispatchEvent(new Event("change"))))(` + matching(selector, "") + `[0])`)
}

func TestTheDashboardInABrowser(t *testing.T) {
	needBrowser(t)
	w := newWorld(t)
	codex := w.addBot("Codex")
	w.Revoke(codex, sim.ScopeUserNames)
	w.start()
	b := newBrowser(t)
	b.open(strings.TrimSpace(w.botmux("dashboard")))
	b.see(".figure", "2/2")
	expect(t, "the address", evaluate[string](b, "location.search"), "")
	// Locate opens Feishu's own site, which a test must not.
	evaluate[bool](b, `Boolean(window.open = (link) => (window.opened = link))`)

	for _, page := range []struct {
		name string
		use  func(*world, *browser)
	}{{"sessions", useSessions}, {"schedules", useSchedules}, {"workflows", useWorkflows}, {"groups", useGroups}, {"usage", useUsage}, {"audit", useAudit}, {"health", useHealth}} {
		b.click(`nav a[href="#`+page.name+`"]`, "")
		page.use(w, b)
	}
	b.click("nav a", "Overview")
	b.see("td", "Fix the <b>build</b>")
	b.screenshot("dashboard-overview")

	b.phone()
	b.click("aside .globe", "")
	b.click("aside .moon", "")
	b.until(`getComputedStyle(document.body).backgroundColor === "rgb(15, 18, 24)"`)
	for page, text := range map[string]string{
		"overview": "活跃会话", "sessions": "最近活动", "schedules": "立即运行", "workflows": "运行记录", "groups": "值班绑定", "health": "守护进程",
		"usage": "按话题", "audit": "关闭会话",
	} {
		b.click(`nav a[href="#`+page+`"]`, "")
		b.see("main:has([data-key='#"+page+"'])", text)
		b.fitsWidth()
		b.screenshot("dashboard-phone-" + page)
	}
}

func useSessions(w *world, b *browser) {
	first := w.Say(w.ann, w.group, "@Claude Fix the <b>build</b>")
	b.see("tr:has(.badge.green)", "Fix the <b>build</b>")
	w.Say(w.ann, w.group, "@Codex Review the release notes [[wait review]]")
	b.see("tr:has(.badge.blue)", "Review the release notes")
	b.screenshot("dashboard-sessions")
	w.model.Release("review")

	b.click("input[type=search]", "")
	b.insert("BUILD")
	b.gone("tr", "Review")
	terminal := evaluate[string](b, `document.querySelector("td a").href`)
	expect(w.t, "the terminal's page", statusOf(b.t, terminal, "GET ", ""), http.StatusOK)
	b.click("td button", "Locate")
	w.Wait(sim.Under(first), sim.Containing("📍"))
	b.until(`window.opened?.endsWith("` + w.group.ID + `")`)
	b.click("input[type=search]", "")
	b.press("\b\b\b\b\b")
	b.see("tr", "Review")

	b.click("button", "Select all")
	b.click("button", "Close selected (2)")
	b.confirm("Close")
	b.see(".empty", "No sessions")
	eventually(w.t, "the CLIs to end", func() bool { return len(w.panes()) == 0 })
	b.choose(".filters select", "closed")
	b.see("tr", "Review")
	id := evaluate[string](b, matching("tr", "Fix the")+"[0].dataset.key")
	b.click(`tr[data-key="`+id+`"] button`, "Resume")
	b.gone("tr", "Fix the")
	b.choose(".filters select", "open")
	b.see("tr", "Fix the")
}

func useSchedules(w *world, b *browser) {
	b.see(".empty", "No tasks")
	hour := w.farHour(defaultZone)
	opener := w.Say(w.ann, w.group, "@Claude /schedule 每天"+hour+" summarise yesterday's commits [[say the summary]]")
	b.see("tr:has(.badge.green)", "summarise yesterday")
	b.see(`td[data-label="Next run"]`, hour) // in the task's zone, not the browser's
	b.click("td button", "Pause")
	b.see("td .badge", "Paused")
	b.click("td button", "Resume")
	b.click("td button", "Run now")
	w.Wait(sim.Under(opener), sim.Containing("the summary"), sim.Not(sim.Containing("[[")))
	b.see("td .badge", "Fired")
	b.screenshot("dashboard-schedules")
}

func useWorkflows(w *world, b *browser) {
	b.see(".graph text", "verdict")
	b.screenshot("dashboard-workflows")
	start := func() {
		b.click(`.definition[data-key*="announce"] button`, "Run")
		b.enter("input", "the new release")
		b.confirm("Start")
		b.see(".gate.open", "Version 1.4 is out")
	}
	start()
	b.screenshot("dashboard-run")
	b.click("td button", "Terminal log")
	b.see("dialog pre", "Version 1.4")
	b.click("dialog .close", "")
	b.click(".gate button", "Approve")
	b.enter("textarea", "ship it")
	b.confirm("Approve")
	b.see("main header .badge", "Succeeded")
	b.see(".events li", "ship it")
	w.Wait(sim.OfType("text"), sim.Containing("Version 1.4 is out"))

	b.click("nav a", "Workflows")
	start()
	b.click("main header button", "Cancel run")
	b.confirm("Cancel run")
	b.see("main header .badge", "Cancelled")
}

func useGroups(w *world, b *browser) {
	b.click("button", "New group")
	b.enter("input[name=name]", "Incident")
	b.confirm("Create")
	chats := w.Chats()
	created := chats[len(chats)-1]
	expect(w.t, "the new group's owner", created.Owner, w.ann)
	group := `.group[data-key^="` + created.ID + `"] `

	b.click(group+"button", "Bind on call")
	b.enter("input", "/no/such/place")
	b.click("dialog button", "Bind")
	b.see("dialog .error", "is not a directory")
	evaluate[bool](b, `(document.querySelector("dialog input").value = "", true)`)
	b.enter("input", w.work)
	b.confirm("Bind")
	bob := w.AddUser("Bob")
	w.Join(created.Chat, bob, w.ann)
	w.Say(bob, created.Chat, "@Claude is it down? [[say it is up]]")
	w.Wait(sim.From(w.bot), sim.In(created.Chat), sim.Containing("it is up"))

	b.click(group+"button", "Add a bot")
	b.confirm("Add")
	b.see(group+".member", "codex")
	b.screenshot("dashboard-groups")
	b.click(group+"button", "Leave")
	b.confirm("Leave")
	b.gone(group+".member", "codex")

	b.click(".group:first-of-type button", "Disband")
	b.click("dialog button", "Disband")
	b.see("dialog .error", "not the group's owner")
	b.confirm("Cancel")
	expectIn(w.t, w.botmux("list", "--plain"), "is it down")
	b.click(group+"button", "Disband")
	b.confirm("Disband")
	b.gone(".group", "Incident")
	expect(w.t, "its session is open", strings.Contains(w.botmux("list", "--plain"), "is it down"), false)
}

func useUsage(w *world, b *browser) {
	b.see("td", "Ann")
	b.see("td", "42%")
	b.see(".plot b", usage.Count(w.usage().Total.Tokens)+" tokens")
	b.until(`[...document.querySelectorAll(".plot rect.blue")].filter((bar) => bar.getBoundingClientRect().height > 100).length === 1`)
	b.screenshot("dashboard-usage")
}

func useAudit(_ *world, b *browser) {
	b.see("tr", "Sent a prompt")
	b.until(`[...document.querySelectorAll("tr")].some((row) => /Closed a session.*Dashboard/.test(row.textContent))`)
	b.screenshot("dashboard-audit")
}

func useHealth(w *world, b *browser) {
	b.see(".notice", sim.ScopeUserNames)
	b.screenshot("dashboard-health")
	w.kill()
	b.see("aside .badge", "Offline")
	w.start()
	b.see("dd", strconv.Itoa(w.daemon.Process.Pid))
	b.see("aside .badge", "Live")
}
