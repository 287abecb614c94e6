package alerts

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
)

// An event is a request's body, read as its sender meant it. Nothing in it is trusted.
type event struct {
	summary
	Kind string // "alertmanager", "grafana", "workflow_run", "pipeline", "json", "text" and so on
	Body string // what the agent gets
	// Incident is the same for an alert's repeats, and for the news that it is Resolved.
	Incident string
	Resolved bool
	// Routine is set for what needs no investigation, such as a CI run that passed, and Ping for a sender's own test of the address.
	Routine, Ping bool
	// Branch and Repo are set for a failed CI run or a review. Fork means that Repo is not the one that sent the event.
	Branch, Repo string
	Fork         bool

	payload node
	lang    texts.Lang
}

// A summary is what a card shows of an event.
type summary struct {
	Title  string     `json:"title"`
	Text   string     `json:"text,omitempty"`
	Color  card.Color `json:"color,omitempty"`
	Fields []field    `json:"fields,omitempty"`
	Links  []field    `json:"links,omitempty"`
}

type field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// These keep a card within Feishu's size, whatever it is made of.
const (
	maxTitle, maxText     = 100, 1500 // characters, and bytes
	maxFields, maxField   = 10, 120
	maxLinks, maxLinkSize = 4, 1000
)

func readEvent(header http.Header, body []byte, lang texts.Lang) *event {
	body = bytes.ToValidUTF8(bytes.TrimPrefix(body, []byte("\ufeff")), []byte("\ufffd"))
	e := &event{Body: string(body), lang: lang}
	var isJSON bool
	if e.payload, isJSON = parseJSON(body); !isJSON && bytes.HasPrefix(body, []byte("payload=")) { // GitHub's default content type
		form, _ := url.ParseQuery(e.Body)
		if e.payload, isJSON = parseJSON([]byte(form.Get("payload"))); isJSON {
			e.Body = form.Get("payload")
		}
	}
	switch p := e.payload; {
	case !isJSON || p.String() != "":
		e.Kind = "text"
		e.Title, e.Text, _ = strings.Cut(cmp.Or(p.String(), strings.TrimSpace(e.Body)), "\n")
		if card.Line(e.Title, maxTitle) != strings.TrimSpace(e.Title) {
			e.Text = e.Title + "\n" + e.Text
		}
	case header.Get("X-GitHub-Event") != "":
		e.readGitHub(header.Get("X-GitHub-Event"))
	case header.Get("X-Gitlab-Event") != "" || p.has("object_kind") && p.has("project"):
		e.readGitLab()
	case p.has("alerts.labels") || p.has("groupKey") && p.has("status"):
		e.readAlerts()
	default:
		e.readJSON()
	}
	e.Title, e.Text = card.Line(e.Title, maxTitle), shorten(strings.TrimSpace(e.Text), maxText)
	return e
}

func shorten(text string, size int) string {
	if len(text) > size {
		return card.Head(text, size) + "…"
	}
	return text
}

// readJSON guesses, from the names that most senders use.
func (e *event) readJSON() {
	p := e.payload
	e.Kind = "json"
	e.Text = p.text("message", "text", "description", "msg", "body", "content", "content.text", "text.content", "details", "error")
	e.Title = p.text("title", "summary", "subject", "alertname", "ruleName", "name", "alert", "alert.title", "alert.name", "event")
	if e.Title == "" {
		if e.Title, _, _ = strings.Cut(e.Text, "\n"); card.Line(e.Title, maxTitle) == e.Text {
			e.Text = ""
		}
	}
	e.Resolved = slices.Contains([]string{"resolved", "recovered", "ok", "closed", "恢复", "已恢复"}, strings.ToLower(p.text("status", "state")))
	e.Branch, e.Repo = p.text("branch"), p.text("repository")
	if p.has("ruleId") && p.has("ruleName") { // Grafana's alerting before version 8
		e.Kind, e.Incident, e.Color = "grafana", p.text("orgId")+"/"+p.text("ruleId"), card.Red
	}
	for _, leaf := range p.leaves(2 * maxFields) {
		if isLink(leaf.Value) {
			e.link(texts.Verbatim(leaf.Name), leaf.Value)
		} else if leaf.Value != e.Title && leaf.Value != e.Text {
			e.add(texts.Verbatim(leaf.Name), leaf.Value)
		}
	}
}

func (e *event) say(text texts.Text) string { return text.In(e.lang) }

func (e *event) add(name texts.Text, value string) {
	if value != "" && len(e.Fields) < maxFields {
		e.Fields = append(e.Fields, field{card.Line(e.say(name), maxField/3), card.Line(value, maxField)})
	}
}

func (e *event) link(name texts.Text, address string) {
	known := slices.ContainsFunc(e.Links, func(f field) bool { return f.Value == address })
	if isLink(address) && !known && len(e.Links) < maxLinks {
		e.Links = append(e.Links, field{card.Line(e.say(name), maxField/3), address})
	}
}

func isLink(text string) bool {
	address, err := url.Parse(text)
	return err == nil && len(text) <= maxLinkSize && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https") &&
		!strings.ContainsAny(text, " <>")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// run describes a CI run, of which only a failed one is worth a turn.
func (e *event) run(name, outcome string, failed bool, branch, sha, subject string) {
	e.Title, e.Color, e.Routine, e.Branch = e.say(titleRun.With(name, outcome)), card.Blue, !failed, branch
	if failed {
		e.Title, e.Color = e.say(titleRunFailed.With(name)), card.Red
	}
	if branch != "" {
		e.Title += " · " + branch
	}
	e.add(labelBranch, branch)
	e.add(labelCommit, strings.TrimSpace(card.Head(sha, 8)+" "+firstLine(subject)))
}
