package adapters

import (
	"slices"
	"strings"

	"botmux/assets/texts"
)

// ToolPolicy limits an agent's tools, by the CLI's own names for them.
type ToolPolicy struct {
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// A ToolChecker is an Adapter that can enforce only some policies. Its Launch refuses the others too.
type ToolChecker interface {
	// CheckTools returns a texts.Text that says what could not be enforced exactly.
	CheckTools(policy ToolPolicy) error
}

// Limits reports whether the policy takes anything away.
func (p ToolPolicy) Limits() bool { return len(p.Allow)+len(p.Deny) > 0 }

// Permits reports whether the policy leaves the tool with that name. A denial wins.
func (p ToolPolicy) Permits(tool string) bool {
	return !slices.Contains(p.Deny, tool) && (len(p.Allow) == 0 || slices.Contains(p.Allow, tool))
}

// CheckToolNames refuses a name in a policy's list that is not among the known, since a CLI would
// silently pass over it. A known name with <server> in it stands for that of any MCP server.
func CheckToolNames(cli, list string, names, known []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(known, func(form string) bool { return fitsForm(name, form) }) {
			return texts.ToolPolicyRefused.With(cli, texts.ToolNotInList.With(list, name, strings.Join(known, ", ")))
		}
	}
	return nil
}

func fitsForm(name, form string) bool {
	before, after, open := strings.Cut(form, "<server>")
	if !open {
		return name == form
	}
	rest, begins := strings.CutPrefix(name, before)
	server, ends := strings.CutSuffix(rest, after)
	return begins && ends && server != "" && !strings.ContainsAny(server, "*?() ")
}
