package scripted

import "botmux/adapters"

// needs is what the scripted CLI needs in a sandbox. Its model asks for no key.
func needs(spec adapters.ConfineSpec) adapters.Confinement {
	c := adapters.Confinement{Env: adapters.Settings(spec.Env, "SCRIPTED_"), WritesRunDir: true}
	if url := spec.Env[ModelVar]; url != "" {
		c.Env[ModelVar] = c.Lend(spec, adapters.Model{URL: url})
	}
	return c
}
