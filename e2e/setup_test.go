package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"botmux/control/setup"
	"botmux/lark/sim"
	"botmux/store/config"
)

func TestSetupAsksInATerminal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "WEB_HOST=", "WEB_EXTERNAL_HOST=")
	users := w.usersTmux()
	users.Run(t, "new-session", "-d", "-s", "setup", "-x", "120", "-y", "40", "sh", "-c", `"$0" setup --base-url "$1"; echo "exit $?"; read end`, binary(), w.URL)
	for _, step := range [][]string{
		{"Which app is this one?", "Down"},
		{"Feishu or Lark?"},
		{"App ID", w.bot.AppID},
		{"App Secret", w.bot.Secret},
		{"Which CLI does it run?"},
		{"Where are your projects?", "/nowhere"},
		{"is not a directory", "C-u", w.work},
		{"Which model?", "big"},
		{"Who operates it?", "ann@corp.test"},
		{"Correct it", "C-u", w.ann.Email},
		{"When the CLI wants", "Down"},
		{"Who can reach the web terminal?"},
		{"exit 0"},
	} {
		users.Await(t, "setup", step[0])
		expect(t, "the secret is on the screen", strings.Contains(users.Run(t, "capture-pane", "-p", "-t", "setup"), w.bot.Secret), false)
		users.Run(t, append(append([]string{"send-keys", "-t", "setup"}, step[1:]...), "Enter")...)
	}
	c, err := config.Load(config.Home{Dir: w.home})
	must(t, err)
	bot := c.Bots[0]
	expect(t, "the bot", fmt.Sprint([]any{bot.AppSecret, bot.WorkingDir, bot.Model, bot.AllowedUsers, bot.DisableCLIBypass, w.read(".env")}),
		fmt.Sprint([]any{w.bot.Secret, w.work, "big", []string{w.ann.Email}, true, "WEB_HOST=" + cmp.Or(setup.TailscaleAddress(), "127.0.0.1") + "\n"}))
}

func TestCancellingAfterTheScanKeepsTheNewApp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	users := w.usersTmux()
	users.Run(t, "new-session", "-d", "-s", "setup", "-x", "120", "-y", "80", "sh", "-c", `"$0" setup --qr --base-url "$1"; read end`, binary(), w.URL)
	users.Await(t, "setup", "Feishu or Lark?")
	users.Run(t, "send-keys", "-t", "setup", "Down", "Enter")
	users.Await(t, "setup", w.URL+"/page/cli")
	_, query, _ := strings.Cut(users.Run(t, "capture-pane", "-pJ", "-t", "setup"), w.URL)
	app, err := w.ScanQR(w.URL+strings.Fields(query)[0], sim.Scan{By: w.ann, Lark: true})
	must(t, err)
	users.Await(t, "setup", "Which CLI does it run?")
	users.Run(t, "send-keys", "-t", "setup", "C-c")
	users.Await(t, "setup", "What is left")
	c, err := config.Load(config.Home{Dir: w.home})
	must(t, err)
	expect(t, "the secret", c.Bots[0].AppSecret, app.Secret)
	expect(t, "the brand", c.Bots[0].Brand, "lark")
	expect(t, "approvals are kept", c.Bots[0].DisableCLIBypass, true)
}
