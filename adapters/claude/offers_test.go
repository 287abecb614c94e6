package claude

import (
	"encoding/json"
	"fmt"
	"testing"

	"botmux/adapters"
)

func TestWhatTheCLIWouldSaveIsAllowedForTheSessionOnly(t *testing.T) {
	const edits = `{"type":"addDirectories","directories":["/work","/etc"],"destination":"localSettings"},{"type":"setMode","mode":"acceptEdits"}`
	for _, c := range []struct{ command, suggested, want string }{
		{"npm test", `{"type":"addRules","behavior":"allow","rules":[{"toolName":"Bash","ruleContent":"npm test *"}],"destination":"localSettings"}`, "[{always Bash(npm test *) }]"},
		{"touch a", edits, "[{always Bash(touch a) } {edits /etc }]"},
		{"rm *", edits, "[{edits /etc }]"}, // as a rule it would allow every rm
		{"ls", `{"type":"setMode","mode":"bypassPermissions"},{"type":"removeRules","behavior":"deny","rules":[{"toolName":"Bash"}]}`, "[]"},
	} {
		var r request
		must(t, json.Unmarshal(fmt.Appendf(nil, `{"tool_name":"Bash","tool_input":{"command":%q},"permission_suggestions":[%s]}`, c.command, c.suggested), &r.hook))
		dialog := adapters.Dialog{Kind: adapters.Permission, Offers: r.offers("/work")}
		if got := fmt.Sprint(dialog.Offers); got != c.want {
			t.Errorf("%s: %s, want %s", c.command, got, c.want)
		}
		for _, kind := range []adapters.OfferKind{adapters.OfferAlways, adapters.OfferEdits, ""} {
			decision := adapters.Decision{Allow: true, Offer: kind}
			grants, _ := r.verdict(dialog, decision)["updatedPermissions"].([]grant)
			if _, taken := dialog.Taken(decision); taken != (len(grants) > 0) {
				t.Errorf("%s, %q: %+v", c.command, kind, grants)
			}
			for _, g := range grants {
				if g.Destination != "session" {
					t.Errorf("%+v", g)
				}
			}
		}
	}
}
