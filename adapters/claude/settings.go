package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/store/jsonfile"
)

// manualMode asks before each tool. The CLI's own default would leave approvals to a classifier.
const manualMode = "manual"

// settings are the members that concern us of one settings file, or of a project's entry in .claude.json.
type settings struct {
	Permissions struct{ DefaultMode string }
	Model       string
	StatusLine  map[string]any
	AllServers  bool     `json:"enableAllProjectMcpServers"`
	Enabled     []string `json:"enabledMcpjsonServers"`
	Disabled    []string `json:"disabledMcpjsonServers"`
	Trusted     bool     `json:"hasTrustDialogAccepted"`
}

// choices are what the user has saved that bears on a launch in one directory.
type choices struct {
	dir     string
	user    settings
	project []settings // the files in the directory, the weightiest first
	entry   settings   // the user's answers to this project's dialogs
}

// stateFile is where the CLI keeps its login, its MCP servers and the user's answers to its dialogs.
func (a Adapter) stateFile(env map[string]string) string {
	return filepath.Join(cmp.Or(env[a.ConfigVar], env["HOME"]), ".claude.json")
}

func (a Adapter) choices(spec adapters.LaunchSpec) choices {
	c := choices{dir: spec.Dir}
	sources := strings.Join(adapters.Flags(spec.Carried, "--setting-sources"), " ")
	read := func(source, path string) (s settings) {
		if sources == "" || strings.Contains(sources, source) {
			readJSON(path, &s)
		}
		return s
	}
	c.user = read("user", filepath.Join(a.ConfigDir(spec.Env), "settings.json"))
	c.project = []settings{
		read("local", filepath.Join(spec.Dir, ".claude", "settings.local.json")),
		read("project", filepath.Join(spec.Dir, ".claude", "settings.json")),
	}
	projects := adapters.FirstRecord[struct{ Projects map[string]settings }](a.stateFile(spec.Env)).Projects
	dirs, main := adapters.Repository(spec.Dir)
	if main == "" { // trust in a folder covers those below it, but no repository
		dirs = adapters.Upwards(spec.Dir)
	}
	c.entry = projects[cmp.Or(main, dirs[0])]
	c.entry.Trusted = c.entry.Trusted || slices.ContainsFunc(dirs, func(dir string) bool { return projects[dir].Trusted })
	return c
}

// readJSON leaves into as it is if the file is missing or broken, which is for the CLI to report.
func readJSON(path string, into any) {
	if file, err := jsonfile.Read(path); err == nil {
		_ = json.Unmarshal(file.Raw, into)
	}
}

// mode is the user's default permission mode, unless that would skip all approvals.
// A repository's files cannot loosen it before the user has trusted them.
func (c choices) mode() string {
	strict := []string{manualMode, "plan", "dontAsk"}
	for _, s := range c.project {
		switch mode := s.Permissions.DefaultMode; {
		case mode == "default":
			return manualMode
		case slices.Contains(strict, mode), mode == "acceptEdits" && c.entry.Trusted:
			return mode
		}
	}
	if mode := c.user.Permissions.DefaultMode; slices.Contains(append(strict, "acceptEdits", "auto"), mode) {
		return mode
	}
	return manualMode
}

// model is the one that the user's files name, if any does.
func (c choices) model() string { return cmp.Or(c.project[0].Model, c.project[1].Model, c.user.Model) }

// undecidedServers are the project's MCP servers about which the CLI would ask at its start, and save the answer.
func (c choices) undecidedServers() []string {
	var offered struct{ MCPServers map[string]struct{} }
	for _, dir := range adapters.Upwards(c.dir) {
		readJSON(filepath.Join(dir, ".mcp.json"), &offered)
	}
	decisions := []settings{c.user, c.entry}
	if c.entry.Trusted {
		decisions = append(decisions, c.project...)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(offered.MCPServers)), func(name string) bool {
		return slices.ContainsFunc(decisions, func(s settings) bool {
			return s.AllServers || slices.Contains(s.Enabled, name) || slices.Contains(s.Disabled, name)
		})
	})
}

// launchSettings are what --settings adds to the user's own, for this launch alone.
func launchSettings(spec adapters.LaunchSpec, serversOff []string) map[string]any {
	// The mode is set by a flag. With any other here, the CLI offers to change the user's.
	permissions := map[string]any{"defaultMode": manualMode}
	if spec.Attachments != "" {
		permissions["allow"] = []string{readRule(spec.Attachments), readRule(adapters.RealPath(spec.Attachments))}
	}
	added := map[string]any{"hooks": hookSettings(spec), "skipDangerousModePermissionPrompt": true, "permissions": permissions}
	if len(serversOff) > 0 {
		added["disabledMcpjsonServers"] = serversOff
	}
	return added
}

// readRule allows reading all that is in dir. A rule's path is a pattern as in .gitignore.
func readRule(dir string) string {
	return "Read(/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(dir) + "/**)"
}
