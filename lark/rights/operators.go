package rights

import (
	"context"
	"errors"
	"slices"
	"strings"

	"botmux/lark"
	"botmux/store"
	"botmux/store/config"
)

// lastKnown maps an app and an entry of allowedUsers to its open_id, so that
// operators keep working while the lookup does not.
const lastKnown = store.Bucket[string]("operators")

// lastOwner holds each app's owner. They stay the owner while the first entry of allowedUsers finds nobody, or a typo would lock them out.
const lastOwner = store.Bucket[string]("owners")

func named(bot config.Bot) []string {
	return slices.DeleteFunc(slices.Clone(bot.AllowedUsers), func(entry string) bool { return entry == Everyone })
}

func isOpenID(entry string) bool {
	return strings.HasPrefix(entry, "ou_") && !strings.Contains(entry, "@")
}

func openID(tx *store.Tx, app, entry string) (string, error) {
	if isOpenID(entry) {
		return entry, nil
	}
	id, _, err := lastKnown.Get(tx, store.Key(app, strings.ToLower(entry)))
	return id, err
}

// StandsFor returns the open_id that an entry of a bot's allowedUsers gives its rights to, or "".
func StandsFor(tx *store.Tx, bot config.Bot, entry string) (string, error) {
	id, err := openID(tx, bot.AppID, entry)
	if id == "" && err == nil && slices.Index(named(bot), entry) == 0 {
		id, _, err = lastOwner.Get(tx, bot.AppID)
	}
	return id, err
}

func noteOwner(tx *store.Tx, bot config.Bot) error {
	entries := named(bot)
	if len(entries) == 0 {
		return lastOwner.Delete(tx, bot.AppID)
	}
	id, err := StandsFor(tx, bot, entries[0])
	return errors.Join(err, lastOwner.Put(tx, bot.AppID, id))
}

// AllKnown reports whether every entry of a bot's allowedUsers has an id, however old.
func AllKnown(tx *store.Tx, bot config.Bot) bool {
	return !slices.ContainsFunc(named(bot), func(entry string) bool {
		id, _ := openID(tx, bot.AppID, entry)
		return id == ""
	})
}

// Resolve looks up the addresses and union_ids in a bot's allowedUsers, and
// returns those for which Feishu gave no id this time.
func Resolve(ctx context.Context, db *store.DB, client *lark.Client, bot config.Bot) (unresolved []string, err error) {
	entries := slices.DeleteFunc(named(bot), isOpenID)
	ids, lookupErr := lookUp(ctx, client, entries)
	err = db.Update(func(tx *store.Tx) error {
		for _, entry := range entries {
			id := ids[strings.ToLower(entry)]
			if id == "" {
				unresolved = append(unresolved, entry)
			} else if err := lastKnown.Put(tx, store.Key(bot.AppID, strings.ToLower(entry)), id); err != nil {
				return err
			}
		}
		if err := noteOwner(tx, bot); err != nil || len(unresolved) > 0 { // one of them may be a revoked operator's new address
			return err
		}
		return dropSpentOverrides(tx, bot)
	})
	if err != nil {
		unresolved = entries
	}
	return unresolved, errors.Join(lookupErr, err)
}

func lookUp(ctx context.Context, client *lark.Client, entries []string) (map[string]string, error) {
	isUnionID := func(entry string) bool { return strings.HasPrefix(entry, "on_") && !strings.Contains(entry, "@") }
	ids, err := client.OpenIDs(ctx, slices.DeleteFunc(slices.Clone(entries), isUnionID))
	if err != nil {
		ids = map[string]string{}
	}
	for _, entry := range entries {
		if isUnionID(entry) {
			user, userErr := client.User(ctx, entry)
			ids[strings.ToLower(entry)], err = user.ID, errors.Join(err, userErr)
		}
	}
	return ids, err
}
