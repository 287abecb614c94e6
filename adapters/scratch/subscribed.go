package scratch

import (
	"slices"
	"strings"
)

// Subscribed returns a Home's environment with a dummy subscription in place of Claude Code's
// dummy key. Only then does it take notice of quotas and usage limits.
func Subscribed(env []string) []string {
	env = slices.Clone(env)
	for i, variable := range env {
		if token, found := strings.CutPrefix(variable, "ANTHROPIC_AUTH_TOKEN="); found {
			env[i] = "CLAUDE_CODE_OAUTH_TOKEN=" + token
		}
	}
	return env
}
