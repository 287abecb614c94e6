package gemini

import (
	"path/filepath"

	"botmux/adapters"
)

// Login implements adapters.Authenticator. Until a way to sign in has been saved, Gemini asks for one, even if it has a key.
func (Adapter) Login(env map[string]string) adapters.Login {
	settings := adapters.ReadObject(filepath.Join(home(env), "settings.json"))
	switch way := adapters.Member(adapters.Member(settings, "security"), "auth")["selectedType"]; {
	case way == "gemini-api-key" && env[keyVar] != "",
		way == "oauth-personal" && len(adapters.ReadObject(filepath.Join(home(env), "oauth_creds.json"))) > 0:
		return adapters.LoggedIn
	case way == nil && settings["selectedAuthType"] == nil:
		return adapters.LoggedOut
	}
	return adapters.LoginUnknown // it also looks in a keychain, and in each project's .env
}
