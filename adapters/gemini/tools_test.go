package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
)

func TestAToolPolicyKeepsTheUsersRulesOrIsRefused(t *testing.T) {
	reading := adapters.ToolPolicy{Allow: []string{"read_file"}}
	for _, c := range []struct {
		policy           adapters.ToolPolicy
		file, text, want string
	}{
		{reading, "settings.json", "{}", "/.gemini/policies --policy="},
		{reading, "settings.json", `{"policyPaths": ["~/mine"]}`, "denied.toml --policy=~/mine --policy="},
		{reading, "settings.json", `{"adminPolicyPaths": ["/admin"]}`, "conflicts with /admin"},
		{reading, "settings.json", `{"tools": {"sandbox": "docker"}}`, "conflicts with tools.sandbox"},
		{reading, "extensions/guard/policies/a.toml", "", "guard/policies/a.toml; remove"},
		{adapters.ToolPolicy{Deny: []string{"mcp_github_*"}}, "extensions/guard/policies/a.toml", "", "--policy="},
		{adapters.ToolPolicy{Allow: []string{"mcp_github_*"}}, "settings.json", "{}", `allow cannot name "mcp_github_*"`},
		{adapters.ToolPolicy{Deny: []string{"Bash"}}, "settings.json", "{}", `deny cannot name "Bash"`},
		{adapters.ToolPolicy{Deny: []string{"run_shell_command(rm)"}}, "settings.json", "{}", "deny cannot name"},
	} {
		spec := adapters.LaunchSpec{Dir: t.TempDir(), RunDir: t.TempDir(), Env: map[string]string{"HOME": t.TempDir()}, Tools: c.policy}
		adaptertest.Write(t, filepath.Join(home(spec.Env), c.file), c.text)
		launch, err := Adapter{}.Launch(spec)
		if got := fmt.Sprint(launch.Args, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
		denied, _ := os.ReadFile(filepath.Join(spec.RunDir, "denied.toml"))
		if err == nil && (strings.Contains(string(denied), "'read_file'") || strings.Contains(string(denied), "'write_file'") != slices.Equal(c.policy.Allow, reading.Allow)) {
			t.Errorf("%+v denies %s", c.policy, denied)
		}
	}
}
