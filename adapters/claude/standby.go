package claude

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/store/agentfile"
)

const (
	// EnvFileVar names, for a SessionStart hook, a script that the CLI runs before each of the agent's commands.
	EnvFileVar = "CLAUDE_ENV_FILE"
	// topicEnv is in a spare's run directory, and empty until it is assigned.
	topicEnv = "topic.env"
)

// Assign implements adapters.Standby.
func (Adapter) Assign(runDir string, env map[string]string) error {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintln(&script, adapters.ShellLine("export", name+"="+env[name]))
	}
	return agentfile.Write(filepath.Join(runDir, topicEnv), strings.NewReader(script.String()))
}

// followTopicEnv has a spare read its topic's variables anew for each command. The CLI reads its own file only once.
func followTopicEnv(runDir string) error {
	ours, theirs := filepath.Join(runDir, topicEnv), os.Getenv(EnvFileVar)
	if theirs == "" || !exists(ours) {
		return nil
	}
	return appendLine(theirs, []byte(adapters.ShellLine(".", ours)))
}

// StartsFrom implements adapters.Standby.
func (a Adapter) StartsFrom(dir string, env map[string]string) string {
	config := a.ConfigDir(env)
	paths := append(configFiles(config),
		filepath.Join(config, ".credentials.json"), filepath.Join(config, "plugins", "installed_plugins.json"),
		filepath.Join(files{config, dir}.project(), "memory", "MEMORY.md"),
		"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json")
	for _, above := range adapters.Upwards(dir) {
		// The model is told the branch and its last commits.
		for _, name := range []string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json", ".git/HEAD", ".git/logs/HEAD"} {
			paths = append(paths, filepath.Join(above, name))
		}
		paths = append(paths, configFiles(filepath.Join(above, ".claude"))...)
	}
	// Every CLI keeps rewriting this file, so only what bears on a start counts.
	type servers struct {
		MCPServers                                                        map[string]any
		DisabledMCPServers, EnabledMcpjsonServers, DisabledMcpjsonServers []string
		HasTrustDialogAccepted                                            bool
	}
	state := adapters.FirstRecord[struct {
		servers
		PrimaryAPIKey string
		OAuthAccount  struct{ AccountUUID string }
		Projects      map[string]servers
	}](a.stateFile(env))
	_, main := adapters.Repository(dir)
	return fmt.Sprint(adapters.Stamp(paths...), state.servers, state.PrimaryAPIKey, state.OAuthAccount, state.Projects[cmp.Or(main, adapters.RealPath(dir))])
}

// configFiles lists what the CLI reads in a .claude folder.
func configFiles(folder string) []string {
	paths := []string{filepath.Join(folder, "settings.json"), filepath.Join(folder, "settings.local.json"), filepath.Join(folder, "CLAUDE.md")}
	for _, kind := range []string{"rules", "skills", "agents", "commands", "output-styles"} {
		entries, _ := os.ReadDir(filepath.Join(folder, kind)) // most have none
		for _, entry := range entries {
			path := filepath.Join(folder, kind, entry.Name())
			paths = append(paths, path, filepath.Join(path, "SKILL.md"))
		}
	}
	return paths
}
