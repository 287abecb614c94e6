package rights

import (
	"errors"
	"slices"
	"time"

	"botmux/lark/route"
	"botmux/store"
	"botmux/store/config"
)

// Limit bounds a person's Grant. The zero Limit bounds nothing.
type Limit struct {
	Messages int   `json:"messages,omitempty"`
	Used     int   `json:"used,omitempty"`
	Until    int64 `json:"until,omitempty"` // epoch ms
}

func (l Limit) spent() bool { return l.Messages > 0 && l.Used >= l.Messages }

func (l Limit) expired() bool { return l.Until > 0 && time.Now().UnixMilli() >= l.Until }

// DefaultLimit is what bots.json gives a grant that is made now.
func DefaultLimit(bot config.Bot) Limit {
	limit := Limit{Messages: bot.MessageQuota.DefaultLimit}
	if bot.GrantDurationMs > 0 {
		limit.Until = time.Now().UnixMilli() + bot.GrantDurationMs
	}
	return limit
}

type storedLimit struct {
	Limit
	Given bool `json:"given,omitempty"` // in the chat; or else it only counts against the one in bots.json
	// Listed is what bots.json had at the time. Changing that starts afresh.
	Listed Limit `json:"listed,omitzero"`
}

const (
	limits     = store.Bucket[storedLimit]("grant-limits") // by app and Grant
	oncallUsed = store.Bucket[int]("oncall-messages")      // by app, chat and person
)

func listedLimit(bot config.Bot, g Grant) Limit {
	key := "chat:" + g.Where + ":" + g.Who
	if g.Where == Anywhere {
		key = "global:" + g.Who
	}
	return Limit{Messages: bot.QuotaState[key].Limit, Used: bot.QuotaState[key].Used, Until: bot.GrantExpiry[key].ExpiresAt}
}

func limitOf(tx *store.Tx, bot config.Bot, g Grant) (storedLimit, error) {
	listed := listedLimit(bot, g)
	stored, found, err := limits.Get(tx, g.key(bot.AppID))
	if found && (stored.Listed == listed || stored.Given && listed == Limit{}) {
		return stored, err
	}
	return storedLimit{Limit: listed, Listed: listed}, err
}

// An allowance is one of a person's ways in, with what is left of it.
type allowance struct {
	Limit
	save func(used int) error
}

// allowances lists a person's grants that have not expired, and their share of an oncall group.
func allowances(tx *store.Tx, bot config.Bot, chat, who string, oncall bool) (all []allowance, err error) {
	for _, g := range []Grant{{chat, who}, {Anywhere, who}} {
		allowed, overridden, getErr := overrides.Get(tx, g.key(bot.AppID))
		limit, limitErr := limitOf(tx, bot, g)
		err = errors.Join(err, getErr, limitErr)
		if (allowed || !overridden && slices.Contains(inFile(bot, g.Where), who)) && !limit.expired() {
			all = append(all, allowance{limit.Limit, func(used int) error {
				limit.Used = used
				return limits.Put(tx, g.key(bot.AppID), limit)
			}})
		}
	}
	if oncall {
		key := Grant{chat, who}.key(bot.AppID)
		used, _, getErr := oncallUsed.Get(tx, key)
		share := Limit{Messages: bot.MessageQuota.DefaultLimit, Used: used}
		all, err = append(all, allowance{share, func(used int) error { return oncallUsed.Put(tx, key, used) }}), errors.Join(err, getErr)
	}
	return all, err
}

// AccessOf is Access with the limits of one sender applied.
func AccessOf(tx *store.Tx, bot config.Bot, chat, who string) (route.Access, error) {
	access, accessErr := Access(tx, bot, chat)
	all, err := allowances(tx, bot, chat, who, access.Oncall)
	if len(all) == 0 {
		access.Granted = slices.DeleteFunc(access.Granted, func(id string) bool { return id == who })
	}
	access.Spent = len(all) > 0 && !slices.ContainsFunc(all, func(a allowance) bool { return !a.spent() })
	return access, errors.Join(accessErr, err)
}

// Charge counts one message against its sender's quota, and reports whether it was their last.
// It is for a sender who talks through a grant or an oncall group alone.
func Charge(tx *store.Tx, bot config.Bot, chat, who string) (last bool, err error) {
	binding, bindingErr := Oncall(tx, bot, chat)
	all, err := allowances(tx, bot, chat, who, binding.Dir != "")
	all = slices.DeleteFunc(all, allowance.spent)
	if err := errors.Join(err, bindingErr); err != nil || len(all) == 0 || slices.ContainsFunc(all, func(a allowance) bool { return a.Messages == 0 }) {
		return false, err
	}
	return len(all) == 1 && all[0].Used+1 == all[0].Messages, all[0].save(all[0].Used + 1)
}
