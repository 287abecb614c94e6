package session

import (
	"context"
	"errors"

	"botmux/session/sandbox"
)

// Sandboxed returns the words that run the command after them, in its current directory, as
// confined as that bot's CLIs would be. It fails where no sandbox can start.
func (m *Manager) Sandboxed(ctx context.Context, bot string) (prefix []string, err error) {
	if m.Sandboxes.Dir == "" || m.Sandboxes.Botmux == "" {
		return nil, errors.New("this botmux has no place for sandboxes")
	}
	profile, err := m.Profile(bot)
	if err != nil {
		return nil, err
	}
	if err := sandbox.Check(ctx); err != nil {
		return nil, err
	}
	return sandbox.Errand(sandbox.Spec{
		Settings: profile.Sandbox, Adapters: m.Adapters(), Botmux: m.Sandboxes.Botmux, Secrets: m.Sandboxes.Secrets,
		State: m.sandboxDir("errands"), Self: m.Self, Env: m.environment(Info{}, profile),
	}), nil
}
