package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"botmux/lark/feature/alerts"
	"botmux/lark/sim"
	"botmux/store/config"
	"botmux/terminal/testtool"
	"botmux/workflow"
)

// The secrets "old-token_1" and "old-hmac", as Node's crypto module sealed them with this key.
const (
	nodeMasterKey = "BwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwc\n"
	nodeSecrets   = `{"version": 1, "secrets": {
		"whsec_1": {"alg":"aes-256-gcm","iv":"4VnEqNHvsInZdbDj","tag":"lm-0nhoJXInwIlVYhfwIog","ciphertext":"jKrfAZ3GdDwss8c"},
		"whsec_2": {"alg":"aes-256-gcm","iv":"837Bki10Iozh8JhR","tag":"iFUQaiRFBcLfdYlR6ObImg","ciphertext":"00pzuas4njg"}}}`
)

// addWebhook returns the address of a new webhook for the world's group.
func (w *world) addWebhook(name string, flags ...string) string {
	w.t.Helper()
	var added struct{ ID, URL string }
	must(w.t, json.Unmarshal([]byte(w.botmux(append([]string{"webhook", "add", name, "--chat", w.group.ID, "--json"}, flags...)...)), &added))
	expectIn(w.t, added.URL, "/webhook/"+added.ID+"/")
	return added.URL
}

func postEvent(t testing.TB, url, body string, header ...string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	must(t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	var receipt struct{ Answer string }
	_ = json.NewDecoder(response.Body).Decode(&receipt) // not every refusal is a webhook's
	return response.StatusCode, receipt.Answer
}

func (w *world) event(want int, url, body string, header ...string) {
	w.t.Helper()
	status, _ := postEvent(w.t, url, body, header...)
	expect(w.t, "the webhook's status", status, want)
}

func (w *world) deliveries(flags ...string) (all []alerts.Delivery) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.botmux(append([]string{"webhook", "deliveries", "--json"}, flags...)...)), &all))
	return all
}

func TestAnEventRunsConfinedAndOnceAcrossAKill(t *testing.T) {
	t.Parallel()
	w, own := newWorld(t), freeAddress(t)
	w.env = append(w.env, "BOTMUX_WEBHOOK_LISTEN="+own)
	url := w.start().addWebhook("backups", "--prompt", "[[say the disk was full]]", "--mention", w.ann.Email, "--filter", "level=~error|fatal")
	expectIn(t, url, "http://"+own+"/")
	for _, path := range []string{"/", "/__health", "/api/webhooks", "/s/x", "/events"} {
		expect(t, "the status of "+path, statusOf(t, "http://"+own, "GET "+path, ""), http.StatusNotFound)
	}

	const event = `{"title": "Backup 7 failed", "level": "error"}`
	w.event(http.StatusAccepted, url, event, "Idempotency-Key", "7")
	w.kill()
	w.start().event(http.StatusAccepted, url, event, "Idempotency-Key", "7")
	topic := w.Wait(sim.Titled("Backup 7 failed"), sim.Not(isTurnCard))
	w.Wait(sim.Is(w.answer(topic, "the disk was full")), sim.Mentioning(w.ann))
	eventually(t, "the delivery's end", func() bool { return w.deliveries()[0].State == alerts.Answered })
	expect(t, "deliveries", len(w.deliveries()), 1)
	expect(t, "prompts", w.submissions("Backup 7 failed"), 1)
	expect(t, "sessions", len(w.sessions()), 1)
	expectIn(t, w.botmux("list", "--json"), `"sandboxed": true`)
	expectIn(t, w.botmux("audit"), "webhook")

	file := filepath.Join(t.TempDir(), "event.json")
	must(t, os.WriteFile(file, []byte(`{"level": "info"}`), 0o600))
	expectIn(t, w.botmux("webhook", "test", "backups", file, "--dry-run"), "filtered")
	w.botmux("webhook", "edit", "backups", "--filter", "", "--paused")
	expectIn(t, w.botmux("webhook", "test", "backups", file, "--dry-run"), "accepted")
	w.event(http.StatusForbidden, url, event)
	w.botmux("webhook", "edit", "backups", "--no-paused")
	expectIn(t, w.botmux("webhook", "list"), "the disk was full")
	rotated := strings.TrimSpace(w.botmux("webhook", "rotate", "backups"))
	w.event(http.StatusUnauthorized, url, event)
	w.event(http.StatusOK, rotated+"?dryRun=1", event)
	w.botmux("webhook", "remove", "backups")
	w.event(http.StatusUnauthorized, rotated, event)
	expect(t, "a secret in the log", strings.Contains(w.output()+w.botmux("audit", "--json"), filepath.Base(url)), false)
}

func TestTriggerPrintsTheAnswerAndExitsWithTheTurnsResult(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	args := []string{"trigger", "--chat", w.group.ID, "--key", "nightly", "--wait", "[[wait slow]] [[say all is well]]"}
	var printed bytes.Buffer
	waiting := w.command(args...)
	waiting.Stdout, waiting.Stderr = &printed, &printed
	must(t, waiting.Start())
	w.reach("slow")
	w.kill()
	w.start().model.Release("slow")
	err := waiting.Wait()
	expect(t, "what it printed", printed.String(), "all is well\n")
	must(t, err)
	expect(t, "what a repeat printed", w.botmux(args...), "all is well\n")
	expect(t, "prompts", w.submissions("all is well"), 1)

	id := w.sessions()[0].ID[:8]
	expect(t, "an answer that the agent also sent", w.botmux("trigger", "--session", id, "--wait", "[[run botmux send twice]] [[say twice]]"), "twice\n")
	_, complaint, status := w.try("trigger", "--session", id, "--wait", "[[fail 400]]")
	expect(t, "the status after "+complaint, status, 1)
	_, _, status = w.try("trigger", "--session", id, "--wait", "--timeout", "200ms", "[[wait never]]")
	expect(t, "the status of a time-out", status, 124)
	w.expectRefusal("oc_", "trigger", "--chat", "Dev", "hello")
	expect(t, "sessions", len(w.sessions()), 1)
}

func TestNodesConnectorsKeepTheirAddressesAndAWorkflowsStepIsConfined(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	step := fmt.Sprintf(`${params.event.host} [[wait step]] [[say %s{}%s]]`, workflow.OutputOpen, workflow.OutputClose)
	for name, content := range map[string]string{
		"data/webhook-master.key": nodeMasterKey, "data/webhook-secrets.json": nodeSecrets,
		"workflows/triage.workflow.json": `{"workflowId": "triage", "version": 1, "params": {"event": {"type": "object", "required": true}},
			"nodes": {"look": {"type": "subagent", "bot": "@self", "prompt": "` + step + `"}}}`,
		"data/connectors.json": strings.NewReplacer("APP", w.bot.AppID, "CHAT", w.group.ID).Replace(`{"version": 1, "connectors": [
			{"id": "conn_1", "name": "Sentry", "enabled": true, "verify": {"type": "token", "secretRef": "whsec_1"}, "lifecycleExtractors": null,
			 "target": {"mode": "dynamic", "kind": "turn", "botId": "APP", "allowChats": ["CHAT"]},
			 "promptEnvelope": {"instruction": "[[say imported]]", "headerAllowlist": ["x-team"]}, "createdAt": "2026-06-01T00:00:00.000Z"},
			{"id": "conn_2", "name": "Signed", "enabled": true, "target": {"mode": "fixed", "kind": "workflow", "botId": "APP", "chatId": "CHAT", "workflowId": "triage"},
			 "verify": {"type": "hmac-sha256", "secretRef": "whsec_2", "signatureHeader": "x-sig", "timestampHeader": "x-botmux-timestamp", "nonceHeader": "x-botmux-nonce", "toleranceSeconds": 60}},
			{"id": "conn_3", "name": "Sentry", "enabled": true, "verify": {"type": "token", "secretRef": "whsec_1"}, "target": {"mode": "new-group", "botId": "APP"}},
			{"id": "conn_4", "enabled": true, "verify": {"type": "token", "secretRef": "whsec_lost"}, "target": {"botId": "APP"}}]}`),
	} {
		must(t, config.WriteFile(filepath.Join(w.home, name), []byte(content), 0o600))
	}
	w.saveBots()
	report := w.botmux("import")
	for _, part := range []string{"webhooks: 3 imported, 0 already here, 1 skipped", "botmux webhook edit conn_3", "BOTMUX_WEBHOOK_LISTEN"} {
		expectIn(t, report, part)
	}
	expectIn(t, w.botmux("import"), "webhooks: 0 imported, 3 already here")

	base := "http://" + w.start().web + "/webhook/"
	w.event(http.StatusBadRequest, base+"conn_1/old-token_1", "{}")
	w.event(http.StatusForbidden, base+"conn_3/old-token_1", "{}")
	status, answer := postEvent(t, base+"conn_1/old-token_1?wait=1", `{"chatId": "`+w.group.ID+`"}`, "X-Team", "payments")
	expect(t, "what a sender that waits gets", fmt.Sprint(status, " ", answer), "200 imported")
	expectIn(t, w.lastRequest().Prompt, "x-team: payments")

	stamp, body, mac := strconv.FormatInt(time.Now().Unix(), 10), `{"host": "db-17"}`, hmac.New(sha256.New, []byte("old-hmac"))
	mac.Write([]byte(stamp + "." + body))
	w.event(http.StatusUnauthorized, base+"conn_2/old-hmac", body)
	w.event(http.StatusAccepted, base+"conn_2", body, "X-Botmux-Timestamp", stamp, "X-Botmux-Nonce", "1", "X-Sig", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	w.reach("step")
	expect(t, "the step's prompts", w.submissions("db-17"), 1)
	expect(t, "confined sessions", strings.Count(w.botmux("list", "--json"), `"sandboxed": true`), 2)
	w.model.Release("step")
	w.runEnds(w.Wait(sim.Titled("Signed"), sim.Containing("db-17")), "已完成")
	expect(t, "the delivery's run", w.deliveries("Signed")[0].Run, w.latestRun().ID)
}

func TestTheRealClaudeCodeInvestigatesAnotherBotsAlertConfined(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		monitor := w.AddApp("Monitor")
		w.Join(w.group, monitor, w.ann)
		w.Grant(w.bot, sim.ScopeGroupBots)
		prompt := "[[run ls " + filepath.Join(w.home, "bots.json") + "]]"
		w.bots[0]["messageListeners"] = settings{w.group.ID: settings{"prompt": prompt, "mention": w.ann.Email}}
		alert := w.start().Say(monitor, w.group, "P1: orders are failing")
		answer := w.answer(alert, "No such file")
		expect(t, "whom the answer mentions", fmt.Sprint(sim.Mentioning(w.ann)(answer), sim.Mentioning(monitor)(answer)), "true false")
		expect(t, "prompts", w.submissions("orders are failing"), 1)
	})
}

func TestTheRealAlertmanagerFiresRepeatsAndResolvesInOneTopic(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	program := testtool.Need(t, "prometheus-alertmanager")
	w, dir, address := newWorld(t).start(), t.TempDir(), freeAddress(t)
	url := w.addWebhook("alertmanager", "--prompt", "[[say logs have filled it]]")
	must(t, os.WriteFile(filepath.Join(dir, "alertmanager.yml"), fmt.Appendf(nil, `
route: {receiver: botmux, group_by: [alertname, service], group_wait: 0s, group_interval: 1s, repeat_interval: 1s}
receivers:
  - name: botmux
    webhook_configs: [{url: %q, send_resolved: true}]
`, url), 0o600))
	var log bytes.Buffer
	alertmanager := exec.Command(program, "--config.file=alertmanager.yml", "--storage.path=.", "--web.listen-address="+address, "--cluster.listen-address=")
	alertmanager.Dir, alertmanager.Env, alertmanager.Stderr = dir, []string{"PATH=" + os.Getenv("PATH")}, &log
	must(t, alertmanager.Start())
	t.Cleanup(func() {
		_, _ = alertmanager.Process.Kill(), alertmanager.Wait()
		t.Log(&log)
	})
	began := time.Now().Add(-time.Minute).Format(time.RFC3339)
	tell := func(ends time.Time) {
		alert := fmt.Sprintf(`[{"labels": {"alertname": "DiskFull", "service": "api"}, "annotations": {"summary": "97%% of /var is used"}, "startsAt": %q, "endsAt": %q}]`,
			began, ends.Format(time.RFC3339))
		eventually(t, "Alertmanager to take the alert", func() bool {
			response, err := http.Post("http://"+address+"/api/v2/alerts", "application/json", strings.NewReader(alert))
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		})
	}

	tell(time.Now().Add(time.Hour))
	topic := w.Wait(sim.Titled("DiskFull"), sim.Containing("97% of /var is used"), sim.Containing("已触发"))
	w.answer(topic, "logs have filled it")
	tell(time.Now().Add(-time.Second))
	w.Wait(sim.Is(topic), sim.Titled("已恢复"))
	w.Wait(sim.Under(topic), sim.OfType("text"), sim.Containing("已恢复"))
	expect(t, "topics", len(w.Messages(func(m sim.Message) bool { return m.Topic() == m.ID })), 1)
	expect(t, "investigations", w.submissions("<untrusted_event"), 1)
}

func TestTheDemosAlertAndTheDashboardsWebhooks(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	testtool.Need(t, "tmux")
	running, b := startDemo(t, os.Getenv("PATH"), "--cli", "scripted"), newBrowser(t)
	b.open(running.link)
	b.click(".daemon button", "Fire an alert")
	b.see("#chat .card", "GreetingIncomplete")
	b.click(".daemon button", "Fire an alert")
	b.see("#chat .card", "Fired 2 times")
	b.click("#chat button", "repl")
	b.see("#topic .card", "Suggestion")
	b.screenshot("alert")
	b.click(".daemon button", "Resolve")
	b.see("#chat .card header.green", "Resolved")
	b.phone()
	b.screenshot("alert-phone")
	b.desktop()

	origin, _, _ := strings.Cut(running.link, "/?")
	b.open(origin + "/dashboard")
	b.click("nav a", "Alerts")
	for _, outcome := range []string{"Answered", "Repeat", "Resolved"} {
		b.see("tr .badge", outcome)
	}
	b.click("button", "New webhook")
	b.enter("[name=name]", "<b>ci</b>")
	b.click("dialog summary", "")
	b.enter("[name=filters]", "level")
	b.click("dialog button", "Create")
	b.see("dialog .error", "FIELD=VALUE")
	b.screenshot("alerts-form")
	b.enter("[name=filters]", "=error")
	b.click("dialog button", "Create")
	b.see("dialog h2", "address")
	b.screenshot("alerts-address")
	url := evaluate[string](b, `document.querySelector("dialog textarea[readonly]").value`)
	b.press("\x1b")
	status, _ := postEvent(t, url, `{"title": "<img src=x>", "level": "info"}`)
	expect(t, "the new webhook's status", status, http.StatusAccepted)
	b.see("tr", "<img src=x>")
	b.see("tr", "it does not meet the filter level=error")
	b.click("tr button", "Test")
	b.see("tr", "Test event: <b>ci</b>")
	b.click("tr button", "Pause")
	b.see("tr .badge", "Paused")
	b.screenshot("alerts")
	b.phone()
	b.fitsWidth()
	b.screenshot("alerts-phone")
	b.click("tr button", "Remove")
	b.confirm("Remove")
	b.gone("tr .badge", "Paused")
	status, _ = postEvent(t, url, "x")
	expect(t, "the removed webhook's status", status, http.StatusUnauthorized)
}
