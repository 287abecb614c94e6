package contacts

import "botmux/store"

const (
	roles        = store.Bucket[string]("roles")             // by app and chat; with no chat, the bot's default
	capabilities = store.Bucket[string]("role-capabilities") // by app
)

// Role returns the role that a bot was given for a chat or, if chat is empty, its default one. It is "" if there is none.
func Role(tx *store.Tx, app, chat string) string {
	text, _, _ := roles.Get(tx, store.Key(app, chat)) // one that cannot be read is set aside
	return text
}

// SetRole deletes the role if text is empty.
func SetRole(tx *store.Tx, app, chat, text string) error {
	return putOrDelete(tx, roles, store.Key(app, chat), text)
}

// ChatsWithRoles lists the chats for which a bot has a role of their own.
func ChatsWithRoles(tx *store.Tx, app string) (chats []string) {
	for _, key := range roles.Keys(tx, store.Key(app, "")) {
		if chat := store.SplitKey(key)[1]; chat != "" {
			chats = append(chats, chat)
		}
	}
	return chats
}

// Capability returns the line that tells other bots what this one is good for, or "".
func Capability(tx *store.Tx, app string) string {
	line, _, _ := capabilities.Get(tx, app)
	return line
}

// SetCapability deletes the capability if line is empty.
func SetCapability(tx *store.Tx, app, line string) error {
	return putOrDelete(tx, capabilities, app, line)
}

func putOrDelete(tx *store.Tx, bucket store.Bucket[string], key, text string) error {
	if text == "" {
		return bucket.Delete(tx, key)
	}
	return bucket.Put(tx, key, text)
}
