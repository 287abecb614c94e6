package gemini

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/jsonfile"
)

// tools are all that Gemini has, but for the one with which a subagent ends.
func tools() []string {
	return []string{
		"run_shell_command", "read_file", "read_many_files", "write_file", "replace", "glob", "grep_search", "list_directory",
		"web_fetch", "google_web_search", "invoke_agent", "activate_skill", "ask_user", "write_todos", "update_topic",
		"enter_plan_mode", "exit_plan_mode", "list_background_processes", "read_background_output", "get_internal_docs",
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize",
		"list_mcp_resources", "read_mcp_resource", "mcp_*",
	}
}

// CheckTools implements adapters.ToolChecker. One MCP server cannot be allowed alone: a setting that trusts another would outweigh that.
func (a Adapter) CheckTools(policy adapters.ToolPolicy) error {
	name := a.Traits().Name
	return cmp.Or(adapters.CheckToolNames(name, "allow", policy.Allow, tools()),
		adapters.CheckToolNames(name, "deny", policy.Deny, append(tools(), "mcp_<server>_*")))
}

// A policyRule is a rule of Gemini's policy engine, in which the highest priority wins, and then the earliest rule.
type policyRule struct {
	Tools        []string `toml:"toolName"`
	Decision     string   `toml:"decision"`
	Priority     int      `toml:"priority"`
	Modes        []string `toml:"modes,omitempty"`
	Redirection  bool     `toml:"allowRedirection,omitempty"`
	Substitution bool     `toml:"allowCommandSubstitution,omitempty"`
}

// policyArgs put the user's own rules between two files of ours. The first denies tools by name, whatever those rules
// allow. The last holds an allow list against tools that we do not know, and yields to all that those rules deny.
func (a Adapter) policyArgs(spec adapters.LaunchSpec) (args []string, err error) {
	policy := spec.Tools
	if !policy.Limits() {
		return nil, nil
	}
	if err := a.CheckTools(policy); err != nil {
		return nil, err
	}
	theirs, obstacle := ownPolicies(spec)
	if obstacle != "" {
		return nil, texts.ToolPolicyRefused.With(a.Traits().Name, texts.ToolPolicyAtOdds.With(obstacle))
	}
	denied := slices.DeleteFunc(slices.Concat(policy.Deny, tools()), policy.Permits)
	var listed []policyRule
	if len(policy.Allow) > 0 {
		modes := []string{"default", "autoEdit", "yolo"} // plan mode has a list of its own
		listed = []policyRule{
			{Tools: []string{"ask_user"}, Decision: "ask_user", Modes: modes}, // its approval is the question
			{Tools: slices.Concat(policy.Allow, []string{"complete_task"}), Decision: "allow", Modes: modes, Redirection: true, Substitution: true},
			{Tools: []string{"*"}, Decision: "deny", Modes: modes},
		}
	}
	first, last := filepath.Join(spec.RunDir, "denied.toml"), filepath.Join(spec.RunDir, "allowed.toml")
	for _, path := range slices.Concat([]string{first}, theirs, []string{last}) {
		if strings.Contains(path, ",") { // Gemini would take it for two paths, and miss both in silence
			return nil, texts.ToolPolicyRefused.With(a.Traits().Name, texts.ToolPolicyAtOdds.With(path))
		}
		args = append(args, "--policy="+path)
	}
	return args, errors.Join(writeRules(first, []policyRule{{Tools: denied, Decision: "deny", Priority: 999}}), writeRules(last, listed))
}

func writeRules(path string, rules []policyRule) error {
	text, err := toml.Marshal(map[string]any{"rule": rules})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

// ownPolicies returns where the user's rules are, which --policy would replace. An obstacle is
// something of theirs that would outweigh our rules, be outweighed by them, or keep Gemini from reading them.
func ownPolicies(spec adapters.LaunchSpec) (paths []string, obstacle string) {
	system := "/etc/gemini-cli"
	if runtime.GOOS == "darwin" {
		system = "/Library/Application Support/GeminiCli"
	}
	var admin []string
	sandbox, project := spec.Env["GEMINI_SANDBOX"], filepath.Join(spec.Dir, ".gemini", "settings.json")
	user := filepath.Join(home(spec.Env), "settings.json")
	for _, path := range []string{filepath.Join(system, "system-defaults.json"), user, project, filepath.Join(system, "settings.json")} {
		var settings struct {
			PolicyPaths, AdminPolicyPaths []string
			Tools                         struct{ Sandbox json.RawMessage }
		}
		file, _ := jsonfile.Read(path)
		_ = json.Unmarshal(file.Raw, &settings) // Gemini itself reports what is wrong with it
		if path == project && path != user && len(settings.PolicyPaths) > 0 {
			return nil, project // whether they count depends on trust that only Gemini can judge
		}
		paths, admin = append(paths, settings.PolicyPaths...), append(admin, settings.AdminPolicyPaths...)
		sandbox = cmp.Or(sandbox, string(settings.Tools.Sandbox))
	}
	rival, _ := filepath.Glob(filepath.Join(system, "policies", "*.toml"))
	if len(spec.Tools.Allow) > 0 {
		extensions, _ := filepath.Glob(filepath.Join(home(spec.Env), "extensions", "*", "policies", "*.toml"))
		rival = append(rival, extensions...)
	}
	switch rival = append(rival, admin...); {
	case len(rival) > 0:
		return nil, rival[0]
	case sandbox != "" && sandbox != "false" && sandbox != "0": // its container does not see our files
		return nil, "tools.sandbox (GEMINI_SANDBOX)"
	case len(paths) == 0:
		return []string{filepath.Join(home(spec.Env), "policies")}, ""
	}
	return paths, ""
}
