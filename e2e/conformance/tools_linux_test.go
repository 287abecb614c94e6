package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/session"
)

// The user's own rules allow a tool that the policy does not, and deny one that it does.
var policies = map[string]struct {
	policy      adapters.ToolPolicy
	file, rules string
	offered     []string // all of them, if the policy has a list
}{
	"codex": {policy: adapters.ToolPolicy{Deny: []string{"exec_command", "spawn_agent", "view_image", "web_search"}}},
	"gemini": {
		policy: adapters.ToolPolicy{Allow: []string{"read_file", "grep_search", "glob", "run_shell_command"}, Deny: []string{"run_shell_command"}},
		file:   ".gemini/policies/mine.toml",
		rules: "[[rule]]\ntoolName = 'glob'\ndecision = 'deny'\npriority = 0\n" +
			"[[rule]]\ntoolName = ['write_file', 'run_shell_command']\ndecision = 'allow'\npriority = 999\n",
		offered: []string{"grep_search", "read_file"},
	},
	"opencode": {
		policy:  adapters.ToolPolicy{Allow: []string{"read", "grep", "glob", "bash"}, Deny: []string{"bash"}},
		file:    ".config/opencode/opencode.json",
		rules:   `{"permission": {"glob": "deny"}, "agent": {"build": {"permission": {"edit": "allow", "bash": "allow"}}},`,
		offered: []string{"grep", "read"},
	},
}

func TestAToolPolicyHoldsInAndOutsideTheSandbox(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		c := policies[tr.id()]
		if path := filepath.Join(tr.userHome(), c.file); c.file != "" {
			settings, _ := os.ReadFile(path)
			adaptertest.Write(t, path, c.rules+strings.TrimPrefix(string(settings), "{"))
		}
		tr.Run()
		for word, confined := range map[string]bool{"apple": false, "banana": true} {
			chat := tr.Open(session.Spec{Workspace: session.Workspace{Dir: tr.Dir, Confined: confined}, Tools: c.policy})
			expect(t, chat, chat.Say("[[run touch denied]][[say "+word+"]]"), word)
			if _, err := os.Stat(filepath.Join(tr.Dir, "denied")); err == nil {
				t.Fatalf("confined: %t: the command ran", confined)
			}
			offered := slices.Sorted(slices.Values(tr.request(t, chat, word).Tools))
			if c.offered != nil && !slices.Equal(offered, c.offered) || slices.ContainsFunc(c.policy.Deny, func(tool string) bool { return slices.Contains(offered, tool) }) {
				t.Errorf("confined: %t: the model was offered %v", confined, offered)
			}
			chat.Do(session.Close{})
		}
	}, []string{"codex", "gemini", "opencode"})
}
