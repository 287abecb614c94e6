package gemini

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/store/jsonfile"
)

const (
	trustVariable = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"

	submitCommand, newlineCommand = "input.submit", "input.newline"
)

func home(env map[string]string) string {
	return filepath.Join(cmp.Or(env["GEMINI_CLI_HOME"], env["HOME"]), ".gemini")
}

// trustRules are the user's answers about folders, by path.
type trustRules map[string]string

func readTrust(env map[string]string) (trustRules, error) {
	rules, path := trustRules{}, cmp.Or(env[trustVariable], filepath.Join(home(env), "trustedFolders.json"))
	file, err := jsonfile.Read(path)
	if err == nil {
		err = json.Unmarshal(file.Raw, &rules)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read which folders Gemini trusts, in %s: %w", path, err)
	}
	return rules, nil
}

// distrusts goes by the longest rule that covers dir, as Gemini does.
func (r trustRules) distrusts(dir string) bool {
	_, main := adapters.Repository(dir) // a worktree lies beside its repository, and has the same files
	return r.refuses(dir) || main != "" && !strings.HasPrefix(adapters.RealPath(dir)+"/", main+"/") && r.refuses(main)
}

func (r trustRules) refuses(dir string) bool {
	longest, above := "", adapters.Upwards(dir)
	for path, level := range r {
		covered := path
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		if len(path) > len(longest) && slices.Contains(above, adapters.RealPath(covered)) {
			longest = path
		}
	}
	return r[longest] == "DO_NOT_TRUST"
}

// writeWith saves a copy of the rules that trusts one more directory.
func (r trustRules) writeWith(dir, path string) error {
	rules := trustRules{dir: "TRUST_FOLDER"}
	maps.Copy(rules, r)
	text, _ := json.Marshal(rules)
	return os.WriteFile(path, text, 0o600)
}

// forbidsYolo reports a setting with which Gemini exits if it is asked to skip approvals.
func forbidsYolo(spec adapters.LaunchSpec) bool {
	return slices.ContainsFunc([]string{home(spec.Env), filepath.Join(spec.Dir, ".gemini")}, func(dir string) bool {
		var settings struct {
			Security struct{ DisableYoloMode bool }
		}
		file, _ := jsonfile.Read(filepath.Join(dir, "settings.json"))
		return json.Unmarshal(file.Raw, &settings) == nil && settings.Security.DisableYoloMode
	})
}

func bindingsFile(env map[string]string) string { return filepath.Join(home(env), "keybindings.json") }

// readBindings applies the user's file to the defaults. A key may serve several commands, so it is read for one at a time.
func readBindings(env map[string]string, command, byDefault string) adapters.Bindings {
	bindings := adapters.Bindings{{Keys: byDefault, Action: command}}
	var entries []struct{ Command, Key string }
	file, _ := jsonfile.Read(bindingsFile(env))
	_ = json.Unmarshal(file.Raw, &entries) // Gemini too ignores a file that it cannot read
	var newlines adapters.Bindings
	for _, key := range []string{"ctrl+enter", "cmd+enter", "alt+enter", "shift+enter", "ctrl+j"} {
		newlines = append(newlines, adapters.Binding{Keys: key, Action: newlineCommand})
	}
	for _, entry := range entries {
		binding := adapters.Binding{Keys: strings.ReplaceAll(entry.Key, "meta+", "cmd+"), Action: entry.Command}
		switch strings.TrimPrefix(entry.Command, "-") {
		case command:
			bindings = append(bindings, binding)
		case newlineCommand:
			newlines = append(newlines, binding)
		}
	}
	return append(bindings, newlines.Live(newlineCommand)...) // a key for a new line does nothing else
}
