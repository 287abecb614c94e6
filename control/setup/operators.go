package setup

import (
	"context"
	"fmt"
	"strings"

	"botmux/lark"
)

// OperatorID returns the open_id behind an entry of allowedUsers, or an error that says why there is none and what to do.
// The error is a *[lark.Error] if Feishu could not be asked.
func OperatorID(ctx context.Context, client *lark.Client, entry string) (id string, err error) {
	email := strings.Contains(entry, "@")
	switch {
	case !email && strings.HasPrefix(entry, "ou_"):
		return entry, nil
	case !email && strings.HasPrefix(entry, "on_"):
		var person lark.Person
		person, err = client.User(ctx, entry)
		id = person.ID
	default:
		var ids map[string]string
		ids, err = client.OpenIDs(ctx, []string{entry})
		id = ids[strings.ToLower(entry)]
	}
	const openID = "open_id, which `botmux logs` shows once they have written to the bot"
	switch {
	case err != nil:
		return "", fmt.Errorf("%s cannot be looked up (%w); until it can, use their %s", entry, err, openID)
	case id == "" && email:
		return "", fmt.Errorf("%s cannot be looked up: Feishu finds nobody by a company mailbox, only by the address that they sign in with, "+
			"and only within the app's availability; use that address, their mobile number, or their %s", entry, openID)
	case id == "":
		return "", fmt.Errorf("%s cannot be looked up: Feishu knows nobody by it, or they are outside the app's availability; "+
			"begin a number from outside China with + and its country's code, or use their %s", entry, openID)
	}
	return id, nil
}

// UnknownOperators returns why, for each of entries that Feishu does not find.
func UnknownOperators(ctx context.Context, client *lark.Client, entries []string) (failures []error) {
	for _, entry := range entries {
		if entry == "*" {
			continue
		}
		if _, err := OperatorID(ctx, client, entry); err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}
