package gemini

import (
	"os"
	"path/filepath"
	"strings"

	"botmux/adapters"
)

// chats finds the transcripts of one directory.
type chats struct {
	home, project string
	dir           string            // once Gemini has given the project one
	ids           map[string]string // by path
}

func chatsOf(env map[string]string, project string) *chats {
	return &chats{home: home(env), project: adapters.RealPath(project), ids: map[string]string{}}
}

// ending returns the transcripts whose names end in suffix, with their conversations.
func (c *chats) ending(suffix string) map[string]string {
	if c.dir == "" {
		registry := adapters.FirstRecord[struct{ Projects map[string]string }](filepath.Join(c.home, "projects.json"))
		slug := registry.Projects[c.project]
		if !filepath.IsLocal(slug) {
			return nil
		}
		c.dir = filepath.Join(c.home, "tmp", slug, "chats")
	}
	found := map[string]string{}
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		path := filepath.Join(c.dir, entry.Name())
		if !strings.HasSuffix(path, suffix+".jsonl") {
			continue
		}
		if c.ids[path] == "" {
			if header := adapters.FirstRecord[struct{ SessionID, Kind string }](path); header.Kind != "subagent" {
				c.ids[path] = header.SessionID
			}
		}
		if c.ids[path] != "" {
			found[path] = c.ids[path]
		}
	}
	return found
}

func (c *chats) all() map[string]string { return c.ending("") }

// locate takes the oldest file, because a resume creates a short-lived second one.
func (c *chats) locate(conversation string) (oldest string) {
	const named = 8 // characters of the id
	for path, id := range c.ending(conversation[:min(named, len(conversation))]) {
		if id == conversation && (oldest == "" || path < oldest) {
			oldest = path
		}
	}
	return oldest
}
