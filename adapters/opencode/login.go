package opencode

import (
	"cmp"
	"path/filepath"

	"botmux/adapters"
)

// Login implements adapters.Authenticator. OpenCode is never logged out, since some of its providers need no account.
func (a Adapter) Login(env map[string]string) adapters.Login {
	data := cmp.Or(env["XDG_DATA_HOME"], filepath.Join(env["HOME"], ".local", "share"))
	keyed, _ := a.Confine(adapters.ConfineSpec{Dir: "/", Env: env})
	if len(keyed.Models)+len(adapters.ReadObject(filepath.Join(data, "opencode", "auth.json"))) > 0 {
		return adapters.LoggedIn
	}
	return adapters.LoginUnknown
}
