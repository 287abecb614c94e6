package nodeimport

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"botmux/lark/card"
	"botmux/lark/contacts"
	"botmux/lark/feature/roles"
	"botmux/store"
)

// roles brings each bot's roles for chats, its default role and its capability.
func (im *importer) roles() (err error) {
	for _, name := range im.files("roles/*/*.md") {
		app, chat := filepath.Base(filepath.Dir(name)), strings.TrimSuffix(filepath.Base(name), ".md")
		err = errors.Join(err, im.bringText(name, app, func(path string) error {
			if !roles.IsChatID(chat) {
				return badf("it is not named after a chat")
			}
			return im.role(path, app, chat)
		}))
	}
	for _, name := range im.files("team-roles/*.md") {
		app := strings.TrimSuffix(filepath.Base(name), ".md")
		err = errors.Join(err, im.bringText(name, app, func(path string) error { return im.role(path, app, "") }))
	}
	for _, name := range im.files("bot-profiles/*.json") {
		app := strings.TrimSuffix(filepath.Base(name), ".json")
		err = errors.Join(err, im.bringText(name, app, func(path string) error { return im.capability(path, app) }))
	}
	return err
}

func (im *importer) files(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(im.data), pattern) // the pattern is sound
	return names
}

// bringText is bring for a file that is one record.
func (im *importer) bringText(name, app string, add func(path string) error) error {
	key, path := store.Key("role", name), filepath.Join(im.data, name)
	if imported.Has(im.tx, key) {
		im.Roles.Present++
		return nil
	}
	_, err := im.bot(app)
	if err == nil {
		err = add(path)
	}
	if errors.As(err, new(badRecord)) {
		im.Roles.Skipped++
		im.notef("%s was skipped: %v", path, err)
		return nil
	}
	im.Roles.Added++
	return errors.Join(err, imported.Put(im.tx, key, time.Now()))
}

func (im *importer) role(path, app, chat string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return badRecord{err}
	}
	whole := strings.TrimSpace(string(content))
	text, err := roles.CleanRole(card.Head(whole, roles.MaxRole))
	switch {
	case err != nil:
		return badRecord{err}
	case text == "":
		return badf("it is empty")
	case contacts.Role(im.tx, app, chat) != "":
		return badf("a role has been set here since; delete that one, and import again")
	case len(whole) > roles.MaxRole:
		im.notef("%s is imported up to its first %d KB, which is all that botmux for Node used", path, roles.MaxRole>>10)
	}
	return contacts.SetRole(im.tx, app, chat, text)
}

func (im *importer) capability(path, app string) error {
	var profile struct{ Capability string }
	if err := readJSON(path, &profile); err != nil {
		return badRecord{err}
	}
	line, err := roles.CleanCapability(profile.Capability)
	switch {
	case err != nil:
		return badRecord{err}
	case line == "":
		return badf("it has no capability")
	case contacts.Capability(im.tx, app) != "":
		return badf("a capability has been set here since; clear that one, and import again")
	}
	return contacts.SetCapability(im.tx, app, line)
}
