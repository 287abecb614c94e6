package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"

	"botmux/adapters"
)

// Move implements adapters.Mover. It leaves a copy behind, which moving back replaces.
func (Adapter) Move(conversation string, env map[string]string, from, to string) error {
	source, target := chatsOf(env, from), chatsOf(env, to)
	path := source.locate(conversation)
	if path == "" {
		return adapters.ErrNoConversation
	}
	if err := target.create(); err != nil || source.dir == target.dir {
		return err
	}
	return adapters.CarryFile(path, source.dir, target.dir)
}

// create gives a project its folder, if Gemini has never run there.
func (c *chats) create() error {
	if c.all(); c.dir != "" {
		return nil
	}
	sum := sha256.Sum256([]byte(c.project))
	c.dir = filepath.Join(c.home, "tmp", "botmux-"+hex.EncodeToString(sum[:6]), "chats")
	return c.register()
}
