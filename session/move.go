package session

import (
	"errors"
	"strings"

	"botmux/adapters"
	"botmux/session/sandbox"
)

// move takes the conversation along to a new directory, on the side of the sandbox where it lies.
func (d *driver) move(adapter adapters.Adapter, spec *adapters.LaunchSpec, last launcher) error {
	cli, needed := adapter.(adapters.Mover)
	// A confined agent can choose its conversation's id, which must not be a path or a pattern.
	if !needed || last.RealDir == "" || last.Dir == d.Info.Dir || spec.Conversation == "" || strings.ContainsAny(spec.Conversation, `/*?[\`) {
		return nil
	}
	env := spec.Env
	if last.Confined {
		env = map[string]string{"HOME": sandbox.Home(d.sandboxDir(d.Info.ID))}
	}
	if err := cli.Move(spec.Conversation, env, last.RealDir, d.Info.Dir); !errors.Is(err, adapters.ErrNoConversation) {
		return err
	}
	return nil // the launch finds that out too, and the topic is told
}
