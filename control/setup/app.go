// Package setup creates and checks a Feishu app, and turns a person's answers
// into an entry of bots.json.
package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	"botmux/lark"
	"botmux/store/config"
)

// Client calls Feishu as a bot, without a daemon.
func Client(bot config.Bot) *lark.Client {
	return lark.NewClient(lark.Config{AppID: bot.AppID, Secret: bot.AppSecret, BaseURL: bot.BaseURL(), Log: slog.New(slog.DiscardHandler)})
}

// ConsolePage is a page about a bot's app in the developer console.
func ConsolePage(bot config.Bot, page string) string {
	return bot.ConsoleURL() + "/app/" + bot.AppID + "/" + page
}

// CheckCredentials returns the name of the app's bot, or why Feishu does not let it in.
func CheckCredentials(ctx context.Context, bot config.Bot, client *lark.Client) (string, error) {
	self, err := client.Self(ctx)
	switch lark.KindOf(err) {
	case lark.BadCredentials:
		return "", fmt.Errorf("%s refuses the app id or the secret (%w); copy both again from %s, and check the brand: an app is on Feishu or on Lark, not both",
			bot.BaseURL(), err, ConsolePage(bot, "baseinfo"))
	case lark.Transient:
		return "", fmt.Errorf("%s cannot be reached (%w); check the network and HTTPS_PROXY", bot.BaseURL(), err)
	}
	if err != nil {
		return "", fmt.Errorf("the app has no working bot (%w); switch it on at %s and publish a version", err, ConsolePage(bot, "bot"))
	}
	return self.Name, nil
}

// Steps lists what is left to do in the developer console. created means that a
// scan made the app, with its events in place.
func Steps(ctx context.Context, home config.Home, bot config.Bot, created bool) ([]string, error) {
	scopesFile := home.Path("lark-scopes.json")
	bulk, err := json.MarshalIndent(map[string]any{"scopes": map[string][]string{"tenant": lark.Names(lark.NeededScopes()), "user": {}}}, "", "  ")
	if err != nil {
		return nil, err
	}
	if err := config.WriteFile(scopesFile, append(bulk, '\n'), 0o600); err != nil {
		return nil, err
	}
	var steps []string
	gaps, err := Client(bot).Gaps(ctx)
	if err != nil {
		gaps = lark.Gaps{Scopes: lark.NeededScopes(), Unsure: true}
	}
	if len(gaps.Scopes) > 0 {
		steps = append(steps, fmt.Sprintf("Add these scopes, or import %s in bulk: %s", scopesFile, ConsolePage(bot, "auth"))+listed(gaps.Scopes))
	}
	switch {
	case len(gaps.Subscriptions) > 0 && !gaps.Unsure:
		steps = append(steps, "While botmux runs, choose the long connection and subscribe to these: "+ConsolePage(bot, "event")+listed(gaps.Subscriptions))
	case len(gaps.Subscriptions) > 0 || !created: // the API does not tell how events are delivered
		steps = append(steps, "While botmux runs, "+Subscriptions(bot))
	}
	if state := gaps.Publication(); state != "" {
		steps = append(steps, "Get a version published ("+state+"): "+ConsolePage(bot, "version"))
	} else if len(steps) > 0 {
		steps = append(steps, "Publish a version; nothing takes effect before that: "+ConsolePage(bot, "version"))
	}
	return append(steps,
		"If others are to use the bot, widen its availability when you publish: "+ConsolePage(bot, "version"),
		"Add the bot to a group (a topic group suits it best) and mention it, or send it a direct message."), nil
}

// Subscriptions tells how to have events delivered.
func Subscriptions(bot config.Bot) string {
	return fmt.Sprintf("choose the long connection for both events and callbacks, and subscribe to %s and the callback %s: %s",
		strings.Join(lark.Names(lark.NeededEvents()), ", "), lark.ClickEvent, ConsolePage(bot, "event"))
}

func listed(needs []lark.Need) string {
	var lines strings.Builder
	for _, need := range needs {
		fmt.Fprintf(&lines, "\n     %s (for %s)", need.Name, need.For)
	}
	return lines.String()
}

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
