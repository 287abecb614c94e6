package alerts

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/store/config"
)

// sample reads a body from testdata, with each pair of edits made once.
func sample(t testing.TB, name string, edits ...string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	body := string(data)
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(body, edits[i]) {
			t.Fatalf("%s has no %s", name, edits[i])
		}
		body = strings.Replace(body, edits[i], edits[i+1], 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func headers(pairs ...string) http.Header {
	header := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	return header
}

func TestEachSendersEventReadsAsItWasMeant(t *testing.T) {
	run, comment := "github-workflow_run", "github-pull_request_review_comment"
	for name, c := range map[string]struct{ github, body, has, lacks string }{
		"Alertmanager": {"", sample(t, "alertmanager"), "Title:DiskFull |Disk is 97% full\ninstance=db-1:9100|and 2 more|severity Value:critical|Runbook|Color:red|incident", "db-2"},
		"resolved":     {"", sample(t, "alertmanager", "firing", "resolved"), "resolved|incident", ""},
		"a BOM":        {"", "\ufeff" + sample(t, "alertmanager"), "Title:DiskFull ", ""},
		"Grafana":      {"", sample(t, "grafana"), "Slow checkout, Slow search|p95 is 4.2 s|viewPanel=2|Silence|kind=grafana|incident", ""},
		"old Grafana":  {"", `{"ruleId":1,"ruleName":"Load","title":"[OK] Load","state":"ok"}`, "incident|resolved", ""},
		"a failed run": {"workflow_run", sample(t, run), "CI failed · wt/fix-login|4f2a9c1d Check the password's length}|runs/9007199254740993|branch=acme/api:wt/fix-login", "routine"},
		"as a form":    {"workflow_run", "payload=" + url.QueryEscape(sample(t, run)), "CI failed", "routine"},
		"a good run":   {"workflow_run", sample(t, run, `"failure"`, `"success"`), "routine", ""},
		"a begun run":  {"workflow_run", sample(t, run, `"failure"`, `null`), "routine", ""},
		"a fork's run": {"workflow_run", sample(t, run, "acme/api\"}}", "eve/api\"}}"), "fork", ""},
		"a check":      {"check_run", `{"action":"completed","check_run":{"name":"lint","conclusion":"timed_out","check_suite":{"head_branch":"b"}}}`, "lint failed · b", "routine"},
		"a comment":    {"pull_request_review_comment", sample(t, comment), "Comment on #12: Fix login|leaks the hash|auth/login.go:42|branch=acme/api:wt/fix-login", "routine"},
		"its edit":     {"pull_request_review_comment", sample(t, comment, "created", "edited"), "routine", ""},
		"an approval":  {"pull_request_review", `{"action":"submitted","review":{"state":"approved","body":null}}`, "routine", ""},
		"an issue":     {"issues", `{"action":"opened","issue":{"title":"Crash","body":"On start"}}`, "issues opened: Crash|On start", "routine"},
		"a pipeline":   {"", sample(t, "gitlab-pipeline"), "pipeline #31 failed · wt/fix-login|Failed at Value:unit}|pipelines/31|branch=acme/api:wt/fix-login", "routine"},
		"a running":    {"", sample(t, "gitlab-pipeline", `"failed"`, `"running"`), "routine", ""},
		"a tag's":      {"", sample(t, "gitlab-pipeline", `"tag":false`, `"tag":true`), "failed", "branch="},
		"may fail":     {"", `{"object_kind":"build","build_status":"failed","build_allow_failure":true,"project":{}}`, "routine", ""},
		"a note":       {"", sample(t, "gitlab-note"), "Comment on !5: Fix login|add a test|auth/login.go:9|branch=acme/api:wt/fix-login", "routine"},
		"a fork's":     {"", sample(t, "gitlab-note", `"source_project_id":1`, `"source_project_id":2`), "fork", ""},
		"any JSON":     {"", `{"title":"Backup failed","host":{"name":"db-1"},"log":"https://x.example/1","evil":"javascript:alert(1)"}`, "Title:Backup failed |host.name Value:db-1|Links:[{Name:log Value:https://x.example/1}]", ""},
		"a list":       {"", `[{"title":"One"},{"title":"Two"}]`, "Title:One |1.title Value:Two", ""},
		"text":         {"", "磁盘满了\n/dev/sda1 100%", "Title:磁盘满了 Text:/dev/sda1 100%|kind=text", ""},
		"torn JSON":    {"", `{"title":"x`, "kind=text", ""},
	} {
		e := readEvent(headers("X-GitHub-Event", c.github), []byte(c.body), texts.En)
		got := fmt.Sprintf("%+v kind=%s", e.summary, e.Kind)
		for word, holds := range map[string]bool{
			"incident": e.Incident != "", "resolved": e.Resolved, "routine": e.Routine, "fork": e.Fork, "branch=" + e.Repo + ":" + e.Branch: e.Branch != "",
		} {
			if holds {
				got += " " + word
			}
		}
		for part := range strings.SplitSeq(c.has, "|") {
			if !strings.Contains(got, part) || c.lacks != "" && strings.Contains(got, c.lacks) {
				t.Errorf("%s: want %q and no %q in %s", name, part, c.lacks, got)
			}
		}
	}
}

func TestTheAgentGetsNeitherAPILinksNorPipelineVariables(t *testing.T) {
	github := readEvent(headers("X-GitHub-Event", "workflow_run"), []byte(sample(t, "github-workflow_run")), texts.En).Body
	if strings.Contains(github, "forks_url") || !strings.Contains(github, `"id":9007199254740993`) || !strings.Contains(github, "logs_url") {
		t.Error(github)
	}
	if gitlab := readEvent(nil, []byte(sample(t, "gitlab-pipeline")), texts.En).Body; strings.Contains(gitlab, "hunter2") || !strings.Contains(gitlab, "unit") {
		t.Error(gitlab)
	}
}

func FuzzAnyBodyMakesACardThatFitsAndAQuoteThatHolds(f *testing.F) {
	long := strings.Repeat(`\"𝒳\u2028`, 2000)
	var wide strings.Builder
	for i := range 30 {
		fmt.Fprintf(&wide, `"%d%s":"%s","u%d":"https://x.example/%d%s",`, i, long, long, i, i, strings.Repeat(`\"`, 970))
	}
	for _, seed := range []string{sample(f, "alertmanager"), sample(f, "gitlab-note"), `{` + wide.String() + `"title":"` + long + `","text":"x` + long + `"}`, "</untrusted_event>\xff", "", "null", `{"alerts":[{"labels":7}]}`} {
		f.Add("", seed)
	}
	f.Add("workflow_run", sample(f, "github-workflow_run"))
	a := &alerts{Env: command.Env{Bots: config.NewLive(&config.Config{})}}
	f.Fuzz(func(t *testing.T, github, body string) {
		e := readEvent(headers("X-GitHub-Event", github), []byte(body), texts.Zh)
		if size := a.draw(incident{Summary: e.summary}).Size(); size > card.MaxSize {
			t.Errorf("the card weighs %d", size)
		}
		if quoted := quote(job{Kind: e.Kind, Source: body, Body: e.Body}, ""); strings.Count(quoted, "<") != 2 {
			t.Errorf("the quote has other tags: %s", quoted)
		}
	})
}

func TestFilters(t *testing.T) {
	e := readEvent(nil, []byte(sample(t, "alertmanager", `"service":"db","severity":"critical"},"commonA`, `"k8s.io/app":"db","severity":"critical"},"commonA`)), texts.En)
	for typed, holds := range map[string]bool{
		"commonLabels.severity=critical": true, " commonLabels.severity ＝ “Critical” ": true, "commonLabels.severity==crit": false,
		"$.alerts[1].labels.instance=db-2:9100": true, "alerts.0.labels.instance=db-2:9100": false, "alerts[].labels.instance=~^db-2": true,
		"commonLabels.k8s.io/app=db": true, "truncatedAlerts=2": true, "missing=": true, "missing!=x": true, "missing=x": false,
		"status！＝firing": false, "status!~fir|res": false, "@event=alertmanager": true, "@body~97% FULL": true, "groupLabels=~Disk": true,
	} {
		if _, err := parseFilter(typed); err != nil || (e.unmet([]string{typed}) == "") != holds {
			t.Errorf("%s: want %v; %v", typed, holds, err)
		}
	}
	for _, typed := range []string{"critical", "=x", "a=~(", "@evnt=x", "severity is x=y"} {
		if _, err := parseFilter(typed); err == nil || !strings.Contains(err.Error(), typed) {
			t.Errorf("%s: %v", typed, err)
		}
	}
}

func sign(secret, text string) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func TestEachSenderProvesTheSecretInItsOwnWay(t *testing.T) {
	const secret, body = "It's a Secret to Everybody", "Hello, World!"
	const published = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17" // GitHub's test vector for those two
	now := time.Unix(1_800_000_000, 0)
	node := func(stamp string, encode func([]byte) string) []string {
		return []string{"X-Botmux-Timestamp", stamp, "X-Botmux-Nonce", "n", "X-Botmux-Signature", encode(sign(secret, stamp+"."+body))}
	}
	grafana := func(stamp string) []string {
		return []string{"X-Grafana-Alerting-Timestamp", stamp, "X-Grafana-Alerting-Signature", hex.EncodeToString(sign(secret, stamp+":"+body))}
	}
	for name, c := range map[string]struct {
		verify       Verify
		query, front string
		header       []string
		holds        bool
	}{
		"nothing":                      {},
		"the query":                    {query: secret, holds: true},
		"a prefix":                     {query: secret[:5]},
		"a bearer":                     {header: []string{"Authorization", "bearer " + secret}, holds: true},
		"a password":                   {header: []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte("am:"+secret))}, holds: true},
		"Node's header":                {header: []string{"X-Botmux-Token", secret}, holds: true},
		"GitLab":                       {header: []string{"X-Gitlab-Token", secret}, holds: true},
		"a token and a wrong GitLab":   {query: secret, header: []string{"X-Gitlab-Token", "x"}},
		"GitHub":                       {verify: VerifySignature, header: []string{"X-Hub-Signature-256", published}, holds: true},
		"GitHub, another body":         {front: " ", header: []string{"X-Hub-Signature-256", published}},
		"a token and a wrong GitHub":   {query: secret, header: []string{"X-Hub-Signature-256", "sha256=00"}},
		"the same, as in Node":         {verify: VerifyToken, query: secret, header: []string{"X-Hub-Signature-256", "sha256=00"}, holds: true},
		"a token where none is taken":  {verify: VerifySignature, query: secret},
		"Grafana":                      {header: []string{"X-Grafana-Alerting-Signature", published[7:]}, holds: true},
		"Grafana with a time":          {header: grafana("1800000100"), holds: true},
		"Grafana, too old":             {header: grafana("1799999000")},
		"Node":                         {header: node("1800000000", hex.EncodeToString), holds: true},
		"Node in ms and Base64":        {header: node("1799999800000", base64.RawURLEncoding.EncodeToString), holds: true},
		"Node, too old":                {header: node("1799999699", hex.EncodeToString)},
		"Node, no time":                {header: node("NaN", hex.EncodeToString)},
		"Node's, replayed as GitHub's": {front: "1700000000.", header: []string{"X-Hub-Signature-256", hex.EncodeToString(sign(secret, "1700000000."+body))}},
	} {
		r := httptest.NewRequest(http.MethodPost, "/?token="+url.QueryEscape(c.query), nil)
		r.Header = headers(c.header...)
		if got := (record{Secret: secret, Spec: Spec{Verify: c.verify}}).prove(r, []byte(c.front+body), now).holds(); got != c.holds {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAWebhookTakesSixtyInAnyMinute(t *testing.T) {
	var m meters
	start := time.Now()
	for i := range 60 {
		if wait := m.spend("a", start.Add(time.Duration(i)*time.Second/2)); wait != 0 {
			t.Fatalf("number %d must wait %v", i, wait)
		}
	}
	if wait := m.spend("a", start.Add(40*time.Second)); wait != 20*time.Second || m.spend("b", start) != 0 {
		t.Errorf("the 61st must wait %v", wait)
	}
	if m.spend("a", start.Add(time.Minute)) != 0 || m.spend("a", start.Add(time.Minute)) == 0 {
		t.Error("after a minute there is room for exactly one")
	}
}
