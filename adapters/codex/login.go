package codex

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"botmux/adapters"
)

// Login implements adapters.Authenticator.
func (Adapter) Login(env map[string]string) adapters.Login {
	var owner struct {
		Provider  string              `toml:"model_provider"`
		Store     string              `toml:"cli_auth_credentials_store"`
		Providers map[string]provider `toml:"model_providers"`
	}
	text, _ := os.ReadFile(filepath.Join(home(env), "config.toml"))
	_ = toml.Unmarshal(text, &owner) // Codex itself reports what is wrong with it
	saved := adapters.ReadObject(filepath.Join(home(env), "auth.json"))
	chosen, custom := owner.Providers[owner.Provider]
	_, dotEnv := os.Stat(filepath.Join(home(env), ".env"))
	switch own := custom && !chosen.UsesLogin; {
	case cmp.Or(env[chosen.KeyVar], chosen.Token) != "", !own && (saved["tokens"] != nil || saved[keyVar] != nil):
		return adapters.LoggedIn
	case own && chosen.KeyVar != "" && dotEnv != nil:
		return adapters.LoggedOut
	case own, !custom && cmp.Or(owner.Provider, "openai") != "openai", cmp.Or(owner.Store, "file") != "file", env[keyVar]+env["CODEX_API_KEY"] != "":
		return adapters.LoginUnknown
	}
	return adapters.LoggedOut
}
