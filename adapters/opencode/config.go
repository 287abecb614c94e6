package opencode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/store/jsonfile"
)

const configVariable = "OPENCODE_CONFIG_CONTENT"

// launchConfig adds to what the user may have put in the same variable.
func launchConfig(spec adapters.LaunchSpec) (string, error) {
	given, err := jsonfile.Parse([]byte(cmp.Or(spec.Env[configVariable], "{}")))
	if err != nil || !given.IsObject() {
		return "", fmt.Errorf("%s must hold a JSON object, to which botmux adds its instructions", configVariable)
	}
	config := object{}
	for _, member := range given.Children {
		config[member.Key] = member.Raw
	}
	var own struct{ Instructions []string }
	_ = json.Unmarshal(given.Raw, &own) // OpenCode would refuse any other form
	config["instructions"] = append(own.Instructions, filepath.Join(spec.RunDir, instructionsFile))
	layers := append(configFiles(spec), given)
	// Unlike instructions, a list of skills' paths would replace that in the user's files.
	if !slices.ContainsFunc(layers, func(layer jsonfile.Value) bool { _, has := layer.Member("skills"); return has }) {
		config["skills"] = object{"paths": []string{filepath.Join(spec.RunDir, skillsDir)}}
	}
	config["permission"] = append(permissionsOf(given), addedPermissions(spec, layers)...).encode()
	if agent := adapters.Flags(spec.Carried, "--agent"); len(agent) > 0 {
		config["default_agent"] = strings.TrimPrefix(agent[len(agent)-1], "--agent=") // the flag reaches only the TUI
	}
	if strings.Contains(spec.Model, "/") {
		config["model"] = spec.Model // OpenCode would save a --model as the one that every terminal starts with
	}
	text, err := json.Marshal(config)
	return string(text), err
}

// configuredModel is the one that the user's configuration names, if it does.
func configuredModel(spec adapters.LaunchSpec) string {
	given, _ := jsonfile.Parse([]byte(spec.Env[configVariable])) // launchConfig reports a mistake
	var config struct{ Model string }
	for _, layer := range append(configFiles(spec), given) {
		_ = json.Unmarshal(layer.Raw, &config)
	}
	if strings.Contains(config.Model, "{") { // a reference to a variable or a file
		return ""
	}
	return config.Model
}

// configFiles returns the user's configuration files, the weightiest last.
func configFiles(spec adapters.LaunchSpec) (files []jsonfile.Value) {
	in := func(dirs ...string) (paths []string) {
		for _, dir := range dirs {
			if dir != "" {
				paths = append(paths, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
			}
		}
		return paths
	}
	home := spec.Env["HOME"]
	global := filepath.Join(cmp.Or(spec.Env["XDG_CONFIG_HOME"], filepath.Join(home, ".config")), "opencode")
	paths := slices.Concat([]string{filepath.Join(global, "config.json")}, in(global), []string{spec.Env["OPENCODE_CONFIG"]})
	for _, dir := range slices.Backward(adapters.Upwards(spec.Dir)) {
		paths = append(paths, in(dir, filepath.Join(dir, ".opencode"))...)
	}
	for _, path := range append(paths, in(filepath.Join(home, ".opencode"), spec.Env["OPENCODE_CONFIG_DIR"])...) {
		if file, err := jsonfile.Read(path); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// rules are the members of a JSON object, in order, because the last that matches decides.
type rules []jsonfile.Value

func rule(key string, value any) jsonfile.Value {
	raw, _ := json.Marshal(value)
	return jsonfile.Value{Key: key, Raw: raw}
}

// rulesIn reads an object, or a single action, which stands for everything.
func rulesIn(value jsonfile.Value) rules {
	if value.IsObject() || len(value.Raw) == 0 {
		return slices.Clip(value.Children)
	}
	return rules{rule("*", value.Raw)}
}

func permissionsOf(config jsonfile.Value) rules {
	section, _ := config.Member("permission")
	return rulesIn(section)
}

func (r rules) encode() json.RawMessage {
	members := make([]string, len(r))
	for i, member := range r {
		key, _ := json.Marshal(member.Key)
		members[i] = string(key) + ":" + string(member.Raw)
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// addedPermissions allow the attachments and, with approvals on, ask about all that the user's
// rules leave open or allow wholesale, since by itself OpenCode asks for next to nothing.
//
// A member of the same name would be merged into the user's, so each of ours is a pattern that matches the tool's name.
func addedPermissions(spec adapters.LaunchSpec, layers []jsonfile.Value) (added rules) {
	var theirs rules
	for _, layer := range layers {
		theirs = append(theirs, permissionsOf(layer)...)
	}
	if variable, err := jsonfile.Parse([]byte(spec.Env["OPENCODE_PERMISSION"])); err == nil {
		theirs = append(theirs, rulesIn(variable)...)
	}
	for _, tool := range []string{"bash", "edit", "webfetch"} {
		switch exceptions, open := theirs.concerning(tool); {
		case tool == "edit" && spec.Mode == adapters.ModePlan: // any rule of the user's would outweigh the plan agent's own
			added = append(added, rule("edit*", rules{rule("*", "deny"), rule("*opencode/plans/*.md", "allow")}.encode()))
		case tool == "edit" && spec.Mode == adapters.ModeEdits:
		case open && !spec.Bypass:
			added = append(added, rule(tool+"*", append(rules{rule("*", "ask")}, exceptions...).encode()))
		}
	}
	if spec.Attachments != "" {
		added = append(added, rule("external_directory*", map[string]string{
			spec.Attachments + "/*": "allow", adapters.RealPath(spec.Attachments) + "/*": "allow",
		}))
	}
	return added
}

// concerning returns the rules for some uses of a tool. It is open if none asks about, or denies, all the others.
func (r rules) concerning(tool string) (exceptions rules, open bool) {
	for _, section := range r {
		if matches, _ := filepath.Match(section.Key, tool); !matches {
			continue
		}
		for _, use := range rulesIn(section) {
			if use.Key != "*" {
				exceptions = append(exceptions, use)
			} else if string(use.Raw) != `"allow"` {
				return nil, false
			}
		}
	}
	return exceptions, true
}
