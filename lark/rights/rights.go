// Package rights gathers who may do what with a bot: bots.json, the ids that its
// addresses resolve to, and what was granted, revoked and bound in the chat.
// Package route draws the conclusions.
package rights

import (
	"errors"
	"slices"

	"botmux/lark/route"
	"botmux/store"
	"botmux/store/config"
)

// Everyone is the entry of allowedUsers that lets everybody talk, and the Who of a Grant to a whole chat.
const Everyone = "*"

// The values of Grant.Where other than a chat.
const (
	Anywhere   = "anywhere"
	AsOperator = "operator" // which only bots.json can give
)

// Grant is one permission.
type Grant struct{ Where, Who string }

// overrides outrank bots.json, which the daemon never writes. The key is the app and a Grant.
const overrides = store.Bucket[bool]("grants")

func (g Grant) key(app string) string { return store.Key(app, g.Where, g.Who) }

// Access returns who may do what with bot in chat.
func Access(tx *store.Tx, bot config.Bot, chat string) (route.Access, error) {
	var access route.Access
	for i, entry := range named(bot) {
		id, err := StandsFor(tx, bot, entry)
		switch {
		case err != nil:
			return route.Access{}, err
		case id == "":
		case i == 0:
			access.Owner, access.Operators = id, []string{id}
		case !overrides.Has(tx, Grant{AsOperator, id}.key(bot.AppID)):
			access.Operators = append(access.Operators, id)
		}
	}
	here, hereErr := granted(tx, bot, chat)
	anywhere, anywhereErr := granted(tx, bot, Anywhere)
	binding, bindingErr := Oncall(tx, bot, chat)
	access.Granted = slices.Concat(here, anywhere)
	access.Open = slices.Contains(bot.AllowedUsers, Everyone) || slices.Contains(here, Everyone)
	access.Oncall, access.Binder = binding.Dir != "", binding.Owner
	return access, errors.Join(hereErr, anywhereErr, bindingErr)
}

// Operates reports whether id is, right now, an operator of bot.
func Operates(db *store.DB, bot config.Bot, id string) (operates bool) {
	err := db.View(func(tx *store.Tx) error {
		access, err := Access(tx, bot, "")
		operates = access.Operates(id)
		return err
	})
	return operates && err == nil
}

// inFile lists who bots.json lets talk in a chat, or Anywhere.
func inFile(bot config.Bot, where string) []string {
	if where == Anywhere {
		return slices.Clone(bot.GlobalGrants)
	}
	who := slices.DeleteFunc(slices.Clone(bot.ChatGrants[where]), func(id string) bool { return id == Everyone })
	if slices.Contains(bot.AllowedChatGroups, where) {
		who = append(who, Everyone)
	}
	return who
}

func granted(tx *store.Tx, bot config.Bot, where string) ([]string, error) {
	who := inFile(bot, where)
	err := overrides.Each(tx, Grant{Where: where}.key(bot.AppID), func(key string, allowed bool) error {
		id := store.SplitKey(key)[2]
		if allowed {
			who = append(who, id)
		} else {
			who = slices.DeleteFunc(who, func(other string) bool { return other == id })
		}
		return nil
	})
	return who, err
}

// Give lets somebody talk in a chat, or Anywhere, within a limit that replaces any earlier one.
func Give(tx *store.Tx, bot config.Bot, g Grant, limit Limit) error {
	key := g.key(bot.AppID)
	return errors.Join(overrides.Put(tx, key, true), limits.Put(tx, key, storedLimit{Limit: limit, Given: true, Listed: listedLimit(bot, g)}))
}

// Take withdraws a Grant. It reports whether that was in force, and whether bots.json still lists it.
func Take(tx *store.Tx, bot config.Bot, g Grant) (had, listed bool, err error) {
	listed, err = isListed(tx, bot, g)
	allowed, overridden, getErr := overrides.Get(tx, g.key(bot.AppID))
	if err := errors.Join(err, getErr, limits.Delete(tx, g.key(bot.AppID))); err != nil {
		return false, false, err
	}
	had = allowed || listed && !overridden
	if listed {
		return had, true, overrides.Put(tx, g.key(bot.AppID), false)
	}
	return had, false, overrides.Delete(tx, g.key(bot.AppID))
}

func isListed(tx *store.Tx, bot config.Bot, g Grant) (bool, error) {
	if g.Where != AsOperator {
		return slices.Contains(inFile(bot, g.Where), g.Who), nil
	}
	for _, entry := range named(bot) {
		if id, err := openID(tx, bot.AppID, entry); err != nil || id == g.Who {
			return err == nil, err
		}
	}
	return false, nil
}

// dropSpentOverrides ends each revocation of something that bots.json no longer
// lists, so that listing it again takes effect.
func dropSpentOverrides(tx *store.Tx, bot config.Bot) error {
	return overrides.DeleteFunc(tx, store.Key(bot.AppID, ""), func(key string, allowed bool) bool {
		parts := store.SplitKey(key)
		listed, err := isListed(tx, bot, Grant{parts[1], parts[2]})
		return !allowed && !listed && err == nil
	})
}
