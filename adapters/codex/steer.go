package codex

import (
	"os"
	"path/filepath"
	"strings"

	"botmux/adapters"
	"botmux/terminal"
)

const (
	// steerKey submits during a turn. Enter would too, but it would approve a request that opened at the last moment.
	steerKey = "ctrl-alt-y"
	// steerFile, in the run directory, says that the process was launched with steerArgs.
	steerFile = "codex-steer"
)

// steerArgs have a message that is submitted during a turn wait for the model's next call, and not cut its answer off.
func (c config) steerArgs() []string {
	var keys []string
	for _, binding := range c.bindings() {
		if binding.Action == "submit" {
			keys = append(keys, quote(strings.ReplaceAll(binding.Keys, "+", "-")))
		}
	}
	keys = append(keys, quote(steerKey))
	return []string{"-c", "features.instant_interrupt=false", "-c", "tui.keymap.composer.submit=[" + strings.Join(keys, ",") + "]"}
}

func noteSteering(spec adapters.LaunchSpec) error {
	return os.WriteFile(filepath.Join(spec.RunDir, steerFile), nil, 0o600)
}

// steering returns the keys that steer this process, or nil if it has none.
func steering(instance adapters.Instance) []terminal.Key {
	if _, err := os.Lstat(filepath.Join(instance.RunDir, steerFile)); instance.RunDir == "" || err != nil {
		return nil
	}
	key, _ := terminal.ParseKey(strings.ReplaceAll(steerKey, "-", "+"))
	return []terminal.Key{key}
}
