package alerts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
)

const maxAlertsShown = 5

// readAlerts reads Alertmanager's notification about one group of alerts. Grafana's is the same, with a few more fields.
func (e *event) readAlerts() {
	p := e.payload
	e.Kind, e.Color = "alertmanager", card.Red
	if p.has("orgId") {
		e.Kind = "grafana"
	}
	// The key is the route and the group's labels, which two installations or receivers may share.
	if key := p.text("groupKey"); key != "" {
		e.Incident = strings.Join([]string{p.text("orgId"), p.text("receiver"), key}, "/")
	}
	e.Resolved = p.text("status") == "resolved"
	alerts := p.all("alerts")
	if !e.Resolved {
		alerts = slices.DeleteFunc(alerts, func(alert node) bool { return alert.text("status") == "resolved" })
	}
	var names, lines []string
	for _, alert := range alerts[:min(len(alerts), maxAlertsShown)] {
		name := alert.text("labels.alertname")
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		lines = append(lines, describeAlert(alert, name, p.at("commonLabels")))
	}
	left, _ := strconv.Atoi(p.text("truncatedAlerts"))
	if left += len(alerts) - len(lines); left > 0 {
		lines = append(lines, e.say(moreAlerts.With(left)))
	}
	e.Title = cmp.Or(p.text("commonLabels.alertname", "groupLabels.alertname"), strings.Join(names, ", "), p.text("title"))
	e.Text = strings.Join(lines, "\n\n")
	if severity := strings.ToLower(p.text("commonLabels.severity")); severity == "warning" || severity == "info" {
		e.Color = card.Orange
	}
	for _, label := range p.at("commonLabels").leaves(maxFields + 1) {
		if label.Name != "alertname" {
			e.add(texts.Verbatim(label.Name), label.Value)
		}
	}
	e.link(linkRunbook, p.text("commonAnnotations.runbook_url", "alerts.annotations.runbook_url"))
	e.link(linkPanel, p.text("alerts.panelURL", "alerts.dashboardURL"))
	e.link(linkSource, p.text("alerts.generatorURL"))
	e.link(linkSilence, p.text("alerts.silenceURL"))
	if e.Kind == "alertmanager" {
		e.link(texts.Verbatim("Alertmanager"), p.text("externalURL"))
	}
}

// describeAlert gives an alert's own words, and the labels that tell it from the others in its group.
func describeAlert(alert node, name string, common node) string {
	var own []string
	for _, label := range alert.at("labels").leaves(2 * maxFields) {
		if label.Name != "alertname" && !common.has(label.Name) {
			own = append(own, label.Name+"="+label.Value)
		}
	}
	words := []string{alert.text("annotations.summary"), alert.text("annotations.description", "annotations.message")}
	if words[0]+words[1] == "" {
		words[0] = name
	}
	lines := slices.DeleteFunc(append(words, strings.Join(own, " ")), func(line string) bool { return line == "" })
	return shorten(strings.Join(slices.Compact(lines), "\n"), maxText/2)
}
