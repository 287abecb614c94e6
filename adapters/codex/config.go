package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"botmux/adapters"
	"botmux/store/agentfile"
)

const (
	trusted   = "trusted"
	untrusted = "untrusted"
)

// config is what concerns us of Codex's configuration.
type config struct {
	Instructions string `toml:"developer_instructions"`
	Provider     string `toml:"model_provider"`
	Approval     any    `toml:"approval_policy"`
	Sandbox      string `toml:"sandbox_mode"`
	Permissions  string `toml:"default_permissions"`
	Projects     map[string]struct {
		Trust string `toml:"trust_level"`
	}
	TUI struct {
		Keymap struct {
			Global, Composer struct{ Queue, Submit any }
			Chat             struct {
				Interrupt any `toml:"interrupt_turn"`
			}
		}
	}

	trust string // of the working directory, for this launch
}

// readConfig lays the files over one another as Codex does, and then the flags among args.
func readConfig(env map[string]string, dir string, args []string) (c config) {
	c.read("/etc/codex/config.toml")
	c.read(filepath.Join(home(env), "config.toml"))
	for _, profile := range values(args, "-p", "--profile") {
		c.read(filepath.Join(home(env), profile+".config.toml"))
	}
	dirs, main := adapters.Repository(dir)
	if main == "" {
		dirs = []string{adapters.RealPath(dir)}
	}
	levels := map[string]string{}
	for path, project := range c.Projects {
		levels[adapters.RealPath(path)] = project.Trust
	}
	level := func(dir string) string { return cmp.Or(levels[dir], levels[dirs[len(dirs)-1]], levels[main]) }
	c.trust = cmp.Or(level(dirs[0]), trusted) // where the user has not said, an operator has chosen the directory
	levels[dirs[0]] = c.trust
	for _, dir := range slices.Backward(dirs) {
		if level(dir) == trusted {
			c.read(filepath.Join(dir, ".codex", "config.toml"))
		}
	}
	for _, setting := range values(args, "-c", "--config") {
		if key, text, _ := strings.Cut(setting, "="); toml.Unmarshal([]byte(setting), &c) != nil {
			_ = toml.Unmarshal([]byte(key+"="+quote(text)), &c) // what is no TOML is a string
		}
	}
	return c
}

func (c *config) read(path string) {
	if text, err := agentfile.ReadFile(path); err == nil {
		_ = toml.Unmarshal(text, c) // Codex itself reports what is wrong with it
	}
}

// values returns what the named flags among args are set to.
func values(args []string, names ...string) (found []string) {
	for _, arg := range adapters.Flags(args, names...) {
		if name, value, joined := strings.Cut(arg, "="); joined && slices.Contains(names, name) {
			found = append(found, value)
		} else if !slices.Contains(names, arg) {
			found = append(found, arg)
		}
	}
	return found
}

// approvalArgs keep approvals on where Codex would run with no sandbox and ask nothing: if it
// is so configured, or in a resumed conversation, which goes on with the permissions that it last had.
func (c config) approvalArgs(spec adapters.LaunchSpec) (args []string) {
	const unconfined = "danger-full-access"
	open := strings.Contains(c.Sandbox+c.Permissions, unconfined)
	if !open && spec.Conversation == "" {
		return nil
	}
	if open {
		c.Sandbox, c.Permissions = "", ""
	}
	if c.Approval == nil || open && c.Approval == "never" {
		c.Approval = "on-request"
	}
	if len(values(spec.Carried, "-a", "--ask-for-approval")) == 0 {
		args = []string{"-c", c.approvalSetting()}
	}
	switch {
	case len(values(spec.Carried, "-s", "--sandbox")) > 0:
		return args
	case c.Permissions != "":
		return append(args, "-c", "default_permissions="+quote(c.Permissions))
	case c.trust == untrusted:
		return append(args, "--sandbox", cmp.Or(c.Sandbox, "read-only"))
	}
	return append(args, "--sandbox", cmp.Or(c.Sandbox, "workspace-write"))
}

func (c config) approvalSetting() string {
	var setting strings.Builder
	_ = toml.NewEncoder(&setting).SetTablesInline(true).Encode(map[string]any{"approval_policy": c.Approval}) // it was read as TOML
	return strings.TrimSpace(setting.String())
}

// bindings are the keys of the keymap. The user's for an action replace its default.
func (c config) bindings() (bindings adapters.Bindings) {
	bind := func(action string, choices ...any) {
		chosen := choices[slices.IndexFunc(choices, func(keys any) bool { return keys != nil })]
		list, many := chosen.([]any)
		if !many {
			list = []any{chosen}
		}
		for _, keys := range list {
			spelt, _ := keys.(string)
			bindings = append(bindings, adapters.Binding{Keys: strings.ReplaceAll(spelt, "-", "+"), Action: action})
		}
	}
	keymap := c.TUI.Keymap
	bind("queue", keymap.Composer.Queue, keymap.Global.Queue, "tab")
	bind("submit", keymap.Composer.Submit, keymap.Global.Submit, "enter")
	bind("interrupt", keymap.Chat.Interrupt, "esc")
	return bindings
}
