package claude

import (
	"slices"
	"strings"

	"botmux/adapters"
)

const editsMode = "acceptEdits"

// A grant is a change of permissions, as the CLI suggests it to a hook and takes it back.
type grant struct {
	Type        string      `json:"type"`
	Destination string      `json:"destination"`
	Behavior    string      `json:"behavior,omitempty"`
	Rules       []grantRule `json:"rules,omitempty"`
	Mode        string      `json:"mode,omitempty"`
	Directories []string    `json:"directories,omitempty"`
}

type grantRule struct {
	Tool    string `json:"toolName"`
	Content string `json:"ruleContent,omitempty"`
}

// grants returns what an offer would change. Each is for this process, wherever the CLI would have saved it.
func (r request) grants(kind adapters.OfferKind) (grants []grant) {
	var rules, dirs, edits []grant
	for _, g := range r.Suggestions {
		switch {
		case g.Type == "addRules" && g.Behavior == "allow":
			rules = append(rules, g)
		case g.Type == "addDirectories":
			dirs = append(dirs, g)
		case g.Type == "setMode" && g.Mode == editsMode:
			edits = append(edits, g)
		}
	}
	switch command := parseInput(r.Input).Command; {
	case kind == adapters.OfferEdits && r.Tool == "ExitPlanMode":
		grants = []grant{{Type: "setMode", Mode: editsMode}}
	case kind == adapters.OfferEdits && edits != nil:
		grants = slices.Concat(edits, dirs)
	case kind == adapters.OfferEdits:
	case rules != nil:
		grants = slices.Concat(rules, dirs)
	case edits == nil:
		grants = dirs
	case r.Tool == "Bash" && !strings.ContainsAny(command, "*\n"):
		// For a command that only changes files the CLI offers all edits. That one command is less, and what people look for.
		grants = []grant{{Type: "addRules", Behavior: "allow", Rules: []grantRule{{r.Tool, command}}}}
	}
	for i := range grants {
		grants[i].Destination = "session"
	}
	return grants
}

// offers leaves out of what they cover the session's own directory, which the CLI suggests although it has it.
func (r request) offers(dir string) (offers []adapters.Offer) {
	for _, kind := range []adapters.OfferKind{adapters.OfferAlways, adapters.OfferEdits} {
		grants := r.grants(kind)
		var covered []string
		for _, g := range grants {
			for _, rule := range g.Rules {
				covered = append(covered, strings.TrimSuffix(rule.Tool+"("+rule.Content+")", "()"))
			}
			covered = append(covered, slices.DeleteFunc(slices.Clone(g.Directories), func(d string) bool { return d == dir })...)
		}
		if len(covered) > 0 || kind == adapters.OfferEdits && grants != nil {
			offers = append(offers, adapters.Offer{Kind: kind, Covers: strings.Join(covered, ", ")})
		}
	}
	return offers
}

// shownOffers are the options of a menu that last for the session. The others would be saved in the project's settings.
func shownOffers(menu []string) (offers []adapters.Offer) {
	if key := adapters.MenuKey(menu, "Yes, and switch to accept edits"); key != "" {
		offers = append(offers, adapters.Offer{Kind: adapters.OfferEdits, Key: key})
	}
	return offers
}
