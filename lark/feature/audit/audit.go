// Package audit shows the record of who did what, for `botmux audit` and the dashboard. No feature has to
// write it: the door records each prompt, the bot each command and click, and the API each change.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/store"
	"botmux/store/audit"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

// List returns the newest entries first.
const List = api.Route[Query, []audit.Entry]("GET /api/audit")

// Query says how many entries are wanted: 200 by default, and all for "0".
type Query struct {
	Limit string `json:"limit,omitempty"`
}

func newParts(env command.Env) command.Parts {
	list := func(_ context.Context, query Query) ([]audit.Entry, error) {
		limit, err := strconv.Atoi(cmp.Or(query.Limit, "200"))
		if err != nil || limit < 0 {
			return nil, api.Refuse(fmt.Errorf("the limit must be a whole number, or 0 for all, and not %q", query.Limit))
		}
		return store.Read(env.DB, func(tx *store.Tx) ([]audit.Entry, error) { return audit.Latest(tx, limit) })
	}
	return command.Parts{Routes: []api.Handler{List.Handler(list)}, Prune: func(now time.Time) error { return audit.Prune(env.DB, now) }}
}
