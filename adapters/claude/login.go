package claude

import (
	"maps"
	"path/filepath"
	"runtime"

	"botmux/adapters"
)

// Login implements adapters.Authenticator.
func (a Adapter) Login(given map[string]string) adapters.Login {
	if a.Needs != nil { // it only behaves like Claude Code
		return adapters.LoginUnknown
	}
	settings, env := adapters.ReadObject(filepath.Join(a.ConfigDir(given), "settings.json")), maps.Clone(given)
	for name, value := range adapters.Member(settings, "env") {
		env[name], _ = value.(string)
	}
	variable, _ := a.credential(env)
	state := adapters.ReadObject(a.stateFile(env))
	switch {
	case variable != "" || settings["apiKeyHelper"] != nil:
		return adapters.LoggedIn
	case usesCloud(env) || runtime.GOOS == "darwin" && state["hasCompletedOnboarding"] != nil: // the cloud's own tools have it, or the keychain
		return adapters.LoginUnknown
	}
	return adapters.LoggedOut
}

func usesCloud(env map[string]string) bool {
	for _, cloud := range []string{"BEDROCK", "VERTEX", "FOUNDRY"} {
		if on := env["CLAUDE_CODE_USE_"+cloud]; on != "" && on != "0" && on != "false" {
			return true
		}
	}
	return false
}
