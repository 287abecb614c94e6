package opencode

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"botmux/adapters"
)

// CheckTools implements adapters.ToolChecker. The names are those of OpenCode's permissions.
func (a Adapter) CheckTools(policy adapters.ToolPolicy) error {
	known := []string{"bash", "read", "edit", "glob", "grep", "webfetch", "websearch", "task", "todowrite", "skill", "question", "lsp", "<server>_*"}
	name := a.Traits().Name
	return cmp.Or(adapters.CheckToolNames(name, "allow", policy.Allow, known), adapters.CheckToolNames(name, "deny", policy.Deny, known))
}

// denials are a policy as the rules of a conversation, which outweigh all configuration and pass to its subagents.
// A rule that allowed would outweigh the user's own too, so a list of allowed tools becomes a denial of each other one.
func (c *apiConn) denials(ctx context.Context) (denied []object, err error) {
	policy := c.api.Tools
	names := slices.Clone(policy.Deny)
	if len(policy.Allow) > 0 {
		var tools []string
		var servers object
		if err := cmp.Or(c.api.get(ctx, "/experimental/tool/ids", &tools), c.api.get(ctx, "/mcp", &servers)); err != nil {
			return nil, err
		}
		names = append(names, "read") // which also covers the tools for MCP resources
		for _, tool := range tools {
			names = append(names, cmp.Or(map[string]string{"write": "edit", "apply_patch": "edit"}[tool], tool))
		}
		for server := range servers {
			names = append(names, server+"_*")
		}
	}
	slices.Sort(names)
	unfit := regexp.MustCompile(`[^\w*-]`) // for a tool's name
	for _, name := range slices.Compact(names) {
		// The tool "invalid" only tells the model that a call was wrong.
		if !policy.Permits(name) && name != "invalid" {
			denied = append(denied, object{"permission": unfit.ReplaceAllString(name, "_"), "pattern": "*", "action": "deny"})
		}
	}
	return denied, nil
}
