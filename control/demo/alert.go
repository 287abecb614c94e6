package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/feature/alerts"
	"botmux/lark/sim"
)

type (
	alertRequest struct {
		Resolved bool `json:"resolved"`
	}
	alertPlace struct {
		Chat string `json:"chat"`
	}
)

// alert plays Alertmanager: it posts to a real webhook of the daemon's.
func (d *demo) alert(ctx context.Context, r alertRequest) (alertPlace, error) {
	d.alerting.Lock()
	defer d.alerting.Unlock()
	lang, _ := d.language()
	status := "firing"
	if r.Resolved {
		status = "resolved"
	}
	labels := map[string]string{"alertname": "GreetingIncomplete", "service": "greeter", "severity": "critical"}
	body, _ := json.Marshal(map[string]any{ // plain data always encodes
		"version": "4", "receiver": "botmux", "status": status, "groupKey": `{}:{alertname="GreetingIncomplete"}`, "commonLabels": labels,
		"alerts": []any{map[string]any{
			"status": status, "labels": labels, "startsAt": time.Now(), "annotations": map[string]string{"summary": texts.DemoAlert.About.In(lang)},
		}},
	})
	code, err := post(ctx, d.hook.url, body)
	if err != nil || code == http.StatusUnauthorized { // there is none yet, or the dashboard has removed or rotated it
		if d.hook, err = d.webhook(ctx, lang); err == nil {
			code, err = post(ctx, d.hook.url, body)
		}
	}
	if err == nil && code != http.StatusAccepted {
		err = texts.DemoRefused.With(http.StatusText(code))
	}
	return alertPlace{d.hook.chat}, err
}

func post(ctx context.Context, url string, body []byte) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // through no proxy
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

type demoWebhook struct{ url, chat string }

// webhook adds the demo's webhook or, if it is there, gives it a new secret.
func (d *demo) webhook(ctx context.Context, lang texts.Lang) (demoWebhook, error) {
	const name = "alertmanager"
	client := control.NewClient(d.home, 2*downTime)
	all, err := alerts.List.Call(ctx, client, api.None{})
	if err != nil {
		return demoWebhook{}, err
	}
	if i := slices.IndexFunc(all, func(h alerts.Webhook) bool { return h.Is(name) }); i >= 0 {
		address, err := alerts.Rotate.Call(ctx, client, alerts.Ref{ID: name})
		return demoWebhook{address.URL, all[i].Chat}, err
	}
	chats := slices.DeleteFunc(d.tenant.Chats(), func(chat sim.ChatState) bool { return chat.Mode != sim.Group || len(chat.Members) == 0 })
	if len(chats) == 0 {
		return demoWebhook{}, fmt.Errorf("the group %s is gone", texts.DemoGroup.En)
	}
	spec := alerts.Spec{Name: name, Chat: chats[0].ID, Prompt: texts.DemoAlert.Prompt.In(lang), Mention: []string{d.tenant.people[0].Email}}
	address, err := alerts.Add.Call(ctx, client, spec)
	return demoWebhook{address.URL, spec.Chat}, err
}
