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
	bulk, err := json.MarshalIndent(map[string]any{"scopes": map[string][]string{"tenant": scopeNames(lark.NeededScopes()), "user": {}}}, "", "  ")
	if err != nil {
		return nil, err
	}
	if err := config.WriteFile(scopesFile, append(bulk, '\n'), 0o600); err != nil {
		return nil, err
	}
	var steps []string
	missing, err := Client(bot).MissingScopes(ctx)
	if err != nil {
		missing = lark.NeededScopes()
	}
	if len(missing) > 0 {
		lines := []string{fmt.Sprintf("Add these scopes, or import %s in bulk: %s", scopesFile, ConsolePage(bot, "auth"))}
		for _, scope := range missing {
			lines = append(lines, fmt.Sprintf("     %s (for %s)", scope.Name, scope.For))
		}
		steps = append(steps, strings.Join(lines, "\n"))
	}
	if !created {
		steps = append(steps, "While botmux runs, "+Subscriptions(bot))
	}
	if len(steps) > 0 {
		steps = append(steps, "Publish a version; nothing takes effect before that: "+ConsolePage(bot, "version"))
	}
	return append(steps,
		"If others are to use the bot, widen its availability when you publish: "+ConsolePage(bot, "version"),
		"Add the bot to a group (a topic group suits it best) and mention it, or send it a direct message."), nil
}

// Subscriptions tells how to have events delivered. Feishu offers no call that checks it.
func Subscriptions(bot config.Bot) string {
	return fmt.Sprintf("choose the long connection for both events and callbacks, and subscribe to %s and the callback %s: %s",
		strings.Join(lark.NeededEvents(), ", "), lark.ClickEvent, ConsolePage(bot, "event"))
}

func scopeNames(scopes []lark.Scope) []string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = scope.Name
	}
	return names
}
