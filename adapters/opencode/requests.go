package opencode

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/terminal"
)

type permission struct {
	ID         string
	Permission string
	Patterns   []string
	Always     []string // the patterns that the reply "always" allows, until the process ends
	Metadata   map[string]any
}

func (p permission) dialog() adapters.Dialog {
	dialog := adapters.Dialog{ID: p.ID, Kind: adapters.Permission, Tool: p.Permission}
	diff, _ := p.Metadata["diff"].(string)
	command, _ := p.Metadata["command"].(string)
	switch {
	case diff != "":
		start := strings.Index("\n"+diff, "\n--- ") // after a heading that names the file once more
		dialog.Detail, dialog.Language = strings.TrimSuffix(diff[max(start, 0):], "\n"), "diff"
	case command != "" && p.Permission == "bash":
		dialog.Detail, dialog.Language = command, "bash"
	default:
		dialog.Detail = cmp.Or(strings.Join(p.Patterns, "\n"), adapters.Subject(p.Metadata))
	}
	switch {
	case p.Permission == "edit" && slices.Contains(p.Always, "*"):
		dialog.Offers = []adapters.Offer{{Kind: adapters.OfferEdits}}
	case len(p.Always) > 0:
		dialog.Offers = []adapters.Offer{{Kind: adapters.OfferAlways, Covers: strings.Join(p.Always, ", ")}}
	}
	return dialog
}

// request returns the oldest request that waits, a subagent's included.
func (c *apiConn) request() (adapters.Dialog, bool) {
	ctx := context.Background()
	var permissions []permission
	if c.api.get(ctx, "/permission", &permissions) == nil && len(permissions) > 0 {
		return permissions[0].dialog(), true
	}
	var questions []struct {
		ID        string
		Questions []adapters.Asked
	}
	if c.api.get(ctx, "/question", &questions) == nil && len(questions) > 0 {
		return adapters.QuestionsDialog(questions[0].ID, questions[0].Questions), true
	}
	return adapters.Dialog{}, false
}

// Decide answers that very request by its id, and presses no key.
func (c *apiConn) Decide(ctx context.Context, _ terminal.Pane, dialog adapters.Dialog, decision adapters.Decision) error {
	id := url.PathEscape(dialog.ID)
	switch {
	case dialog.Kind == adapters.Questions && decision.Allow:
		answers := make([][]string, len(dialog.Questions))
		for i := range answers {
			answers[i] = append([]string{}, decision.For(i)...)
		}
		return c.api.post(ctx, "/question/"+id+"/reply", object{"answers": answers})
	case dialog.Kind == adapters.Questions:
		return c.api.post(ctx, "/question/"+id+"/reject", object{})
	case decision.Allow:
		reply := "once"
		if _, taken := dialog.Taken(decision); taken {
			reply = "always"
		}
		return c.api.post(ctx, "/permission/"+id+"/reply", object{"reply": reply})
	}
	return c.api.post(ctx, "/permission/"+id+"/reply", object{"reply": "reject", "message": decision.Comment})
}
