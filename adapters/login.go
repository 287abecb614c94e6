package adapters

// Login says whether a CLI has a key or an account to work with. Nobody has asked its provider whether that is still good.
type Login string

// What a CLI's files and variables tell of its login.
const (
	LoggedIn     Login = "yes"
	LoggedOut    Login = "no"
	LoginUnknown Login = "unknown"
)

// An Authenticator is an Adapter that knows where its CLI keeps a login.
type Authenticator interface {
	// Login starts nothing. In doubt, as with a keychain, it returns LoginUnknown.
	Login(env map[string]string) Login
}

// LoginOf is the Login of any CLI in an environment.
func LoginOf(cli Adapter, env map[string]string) Login {
	if knows, is := cli.(Authenticator); is {
		return knows.Login(env)
	}
	return LoginUnknown
}
