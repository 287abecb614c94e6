package codex

import (
	"maps"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
)

// switches are the settings that take a tool away. Codex has no list of allowed tools, and no switch for apply_patch.
func switches() map[string][]string {
	return map[string][]string{
		"exec_command": {"features.shell_tool=false"},
		"view_image":   {"features.view_image=false"},
		"web_search":   {`web_search="disabled"`},
		"spawn_agent":  {"agents.enabled=false", "features.multi_agent=false", "features.multi_agent_v2=false"},
	}
}

// CheckTools implements adapters.ToolChecker.
func (a Adapter) CheckTools(policy adapters.ToolPolicy) error {
	known := slices.Sorted(maps.Keys(switches()))
	if len(policy.Allow) > 0 {
		return texts.ToolPolicyRefused.With(a.Traits().Name, texts.ToolsOnlyDenied.With(strings.Join(known, ", ")))
	}
	return adapters.CheckToolNames(a.Traits().Name, "deny", policy.Deny, known)
}

func denialArgs(policy adapters.ToolPolicy) (args []string) {
	for _, tool := range policy.Deny {
		for _, setting := range switches()[tool] {
			args = append(args, "-c", setting)
		}
	}
	return args
}
