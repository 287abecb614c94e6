package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"botmux/adapters"
	"botmux/adapters/scripted"
	"botmux/control"
	"botmux/control/daemon"
	"botmux/control/setup"
	"botmux/lark"
	"botmux/store/config"
)

type setupCommand struct {
	Edit    string `xor:"action" placeholder:"BOT" help:"Change this bot (index, name or app id). The value - clears a setting."`
	Remove  string `xor:"action" placeholder:"BOT" help:"Remove this bot."`
	Replace bool   `xor:"action" help:"Replace all bots with the new one."`

	QR            bool   `name:"qr" xor:"id,secret" help:"Create the app by scanning a QR code; with --edit, add the scopes that it lacks."`
	AppID         string `xor:"id" placeholder:"ID" help:"Use an existing app."`
	AppSecretFile string `xor:"secret" placeholder:"PATH" help:"Read its secret from this file; - is standard input."`
	Brand         string `enum:"feishu,lark," default:"" placeholder:"feishu|lark" help:"Where the app lives, or is to be created; by default feishu."`
	BaseURL       string `placeholder:"URL" help:"Another address for Feishu, such as a private deployment."`

	Name      string   `placeholder:"LABEL" help:"A label for the bot."`
	CLI       string   `placeholder:"ID" help:"The CLI that it runs; by default the first one installed."`
	Dir       string   `placeholder:"PATH" help:"Where the projects are; several are separated by commas."`
	Model     string   `placeholder:"NAME" help:"The model to ask the CLI for."`
	Operator  []string `placeholder:"WHO" help:"Email address, mobile number or open_id; by default whoever scanned. May be repeated."`
	Approvals string   `enum:"skip,ask," default:"" placeholder:"skip|ask" help:"Skip the CLI's approvals (the default), or ask in the chat."`
	Web       string   `enum:"lan,local,tailscale," default:"" placeholder:"local|tailscale|lan" help:"Who can reach the web terminal: this machine (the default), your tailnet, or the whole network."`
	Yes       bool     `short:"y" help:"Ask nothing, even in a terminal."`
}

// setupRun is one run of setup.
type setupRun struct {
	*setupCommand
	app       *App
	ask       *questions // nil without a terminal
	clis      adapters.Set
	installed func() []string // the ids of those that are
	entries   config.Entries
	entry     config.Object // the one being changed; nil for a new bot
	answers   setup.Answers
}

func (c *setupCommand) Run(ctx context.Context, app *App) error {
	if err := app.refuseInWorkflow("setup"); err != nil {
		return err
	}
	r := &setupRun{setupCommand: c, app: app, answers: setup.Answers{
		AppID: c.AppID, Brand: c.Brand, BaseURL: c.BaseURL, Name: c.Name, CLI: c.CLI, Dir: c.Dir, Model: c.Model,
		Operators: strings.Join(c.Operator, ","), Approvals: c.Approvals,
	}}
	if !c.Yes && c.AppSecretFile != "-" {
		r.ask = newQuestions(ctx, app)
	}
	if err := r.begin(); err != nil {
		return err
	}
	if c.Remove != "" {
		return r.remove()
	}
	for _, step := range []func(context.Context) error{r.checkFlags, r.credentials, r.settings, r.save} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *setupRun) begin() error {
	settings, _, err := config.LoadSettings(r.app.Home)
	if err != nil {
		return err
	}
	r.clis, _ = daemon.CLIs(r.app.Adapters, settings)
	r.installed = sync.OnceValue(func() []string { return daemon.Installed(r.clis, r.app.Environ) })
	if r.entries, err = config.ReadEntries(r.app.Home); err != nil {
		return fmt.Errorf("%w; it was left as it is: mend it, or move it aside", err)
	}
	if decided := r.Edit != "" || r.Remove != "" || r.Replace || r.QR || r.AppID != ""; r.ask != nil && !decided && len(r.entries) > 0 {
		if err := r.askAction(); err != nil {
			return err
		}
	}
	if r.Edit == "" {
		return nil
	}
	index, err := r.entries.Find(r.Edit)
	if err == nil {
		r.entry = r.entries[index]
	}
	return err
}

func (r *setupRun) remove() error {
	var removed config.Bot
	err := config.EditBots(r.app.Home, func(entries *config.Entries) error {
		index, err := entries.Find(r.Remove)
		if err == nil {
			removed = entries.Identity(index)
			*entries = slices.Delete(*entries, index, index+1)
		}
		return err
	})
	if err == nil {
		r.app.Printf("Removed %s; its app on Feishu is untouched. The earlier file is %s.bak.", removed, r.app.Home.BotsFile())
	}
	return err
}

// checkFlags finds mistakes before a scan creates an app that cannot be stored.
func (r *setupRun) checkFlags(_ context.Context) (err error) {
	if r.answers.Dir, err = setup.CheckDirs(r.app.Home, r.answers.Dir); err != nil {
		return err
	}
	if _, err := setup.WebHost(r.Web); err != nil {
		return err
	}
	if r.answers.Operators != "" {
		if err := setup.CheckOperators(r.answers.Operators); err != nil {
			return err
		}
	}
	if _, err := r.entries.Find(r.Name); err == nil && r.entry == nil && !r.Replace {
		return fmt.Errorf("there is already a bot %q; choose another --name, or change it with --edit", r.Name)
	}
	if r.CLI != "" && r.CLI != setup.Clear {
		err = daemon.CheckCLI(r.clis, r.CLI)
	} else if r.entry == nil {
		r.answers.CLI = cmp.Or(append(r.installed(), r.clis[0].Traits().ID)...)
	}
	return err
}

func (r *setupRun) credentials(ctx context.Context) (err error) {
	if r.AppSecretFile != "" {
		if r.answers.Secret, err = r.readSecret(); err != nil {
			return err
		}
	}
	if r.ask != nil && !r.QR && r.answers.Secret == "" {
		if err := r.askCredentials(); err != nil {
			return err
		}
	}
	if r.QR {
		if r.ask != nil && r.entry == nil {
			if err := r.askBrand(); err != nil {
				return err
			}
		}
		return r.scan(ctx)
	}
	bot, before := r.answers.Bot(r.entry), setup.Answers{}.Bot(r.entry)
	if bot.AppID == "" || bot.AppSecret == "" {
		return errors.New("pass --qr to create an app, or --app-id and --app-secret-file to use one; in a terminal, setup asks")
	}
	if bot.AppID == before.AppID && bot.AppSecret == before.AppSecret && bot.BaseURL() == before.BaseURL() {
		return nil
	}
	name, err := setup.CheckCredentials(ctx, bot, setup.Client(bot))
	if err != nil {
		return fmt.Errorf("%w; nothing was written", err)
	}
	r.app.Warnf("The credentials work: the bot is called %s.", name)
	return nil
}

func (r *setupRun) readSecret() (string, error) {
	source := r.app.Stdin
	if r.AppSecretFile != "-" {
		file, err := os.Open(r.AppSecretFile)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	const longest = 4096
	secret, err := io.ReadAll(io.LimitReader(source, longest))
	return strings.TrimSpace(string(secret)), err
}

func (r *setupRun) scan(ctx context.Context) error {
	before, scanner := r.answers.Bot(r.entry), "Feishu"
	if before.Brand == config.BrandLark {
		scanner = "Lark"
	} else if r.answers.Brand == "" && r.entry == nil {
		r.app.Warnf("This code is for Feishu. For Lark, run setup again with --brand lark.")
	}
	created, err := setup.Register(ctx, before, func(link string) {
		if drawing, err := setup.QRCode(link); err == nil {
			r.app.Warnf("%s", drawing)
		}
		r.app.Warnf("Scan the code with %s (widen the window if its lines wrap), or open this link:\n%s", scanner, link)
	})
	if err != nil {
		return err
	}
	r.answers.AppID, r.answers.Secret, r.answers.Brand = created.AppID, created.Secret, created.Brand
	if r.entry == nil {
		r.answers.Operators = cmp.Or(r.answers.Operators, created.Scanner)
	}
	if r.entry != nil && created.AppID != before.AppID {
		// An open_id holds for one app only, so those in the entry would lock everybody out.
		r.answers.Operators = cmp.Or(r.answers.Operators, created.Scanner)
		r.app.Warnf("warning: the scan made a new app, which takes the place of %s; %s.bak will have the old one.", before.AppID, r.app.Home.BotsFile())
	}
	// The app exists now, and may only be waiting for an admin: keep its secret whatever the check says.
	bot := r.answers.Bot(r.entry)
	if name, err := setup.CheckCredentials(ctx, bot, setup.Client(bot)); err != nil {
		r.app.Warnf("warning: the app %s was created, but %v", bot.AppID, err)
	} else {
		r.app.Warnf("The app %s works: the bot is called %s.", bot.AppID, name)
	}
	return nil
}

func (r *setupRun) settings(ctx context.Context) error {
	if r.ask != nil {
		unasked := r.answers
		err := r.askSettings(ctx)
		if err != nil && (!r.QR || r.entry != nil) {
			return err
		}
		if err != nil { // the scan has made an app, and this is the only copy of its secret
			r.answers, r.Replace, r.Web = unasked, false, ""
			r.answers.Approvals = cmp.Or(r.Approvals, setup.AskApprovals)
			r.app.Warnf("The app exists already, so it is saved. To finish: botmux setup --edit %s", r.answers.AppID)
		}
	}
	if r.ask == nil || len(r.Operator) > 0 {
		r.warnOfUnknownOperators(ctx)
	}
	if r.entry == nil && !r.QR {
		return setup.CheckOperators(r.answers.Operators)
	}
	return nil
}

// warnOfUnknownOperators reports whether Feishu said of any that it knows no such person.
// It does not refuse them: they may be found once a version of the app is published.
func (r *setupRun) warnOfUnknownOperators(ctx context.Context) (unknown bool) {
	for _, failure := range setup.UnknownOperators(ctx, setup.Client(r.answers.Bot(r.entry)), config.SplitIDs(r.answers.Operators)) {
		r.app.Warnf("warning: %v", failure)
		unknown = unknown || lark.KindOf(failure) == ""
	}
	return unknown
}

const restartForWeb = "Run `botmux restart`, for the web terminal's address."

func (r *setupRun) save(ctx context.Context) error {
	var bot config.Bot
	var saved setup.Answers
	err := config.EditBots(r.app.Home, func(entries *config.Entries) (err error) {
		index, entry := -1, config.Object(nil)
		if r.Replace {
			*entries = nil
		} else if r.Edit != "" {
			if index, err = entries.Find(r.Edit); err != nil {
				return err
			}
			entry = (*entries)[index]
		}
		bot, saved = r.answers.Bot(entry), setup.Current(r.answers.Apply(entry))
		return setup.Put(entries, index, r.answers.Apply(entry))
	})
	if err == nil && r.Web != "" {
		var host string
		if host, err = setup.WebHost(r.Web); err == nil {
			err = config.SetDotEnv(r.app.Home, "WEB_HOST", host)
		}
	}
	if err != nil {
		return err
	}
	r.app.Printf("Saved the app %s in %s.", bot.AppID, r.app.Home.BotsFile())
	if r.entry == nil || r.QR {
		if err := r.printSteps(ctx, bot, saved); err != nil {
			return err
		}
	} else if _, running := control.Running(r.app.Home); running && r.Web != "" {
		r.app.Printf("%s", restartForWeb)
	}
	if err := setup.CheckOperators(saved.Operators); err != nil {
		return fmt.Errorf("%w: botmux setup --edit %s --operator <who>", err, bot.AppID)
	}
	return nil
}

func (r *setupRun) printSteps(ctx context.Context, bot config.Bot, saved setup.Answers) error {
	steps, err := setup.Steps(ctx, r.app.Home, bot, r.QR)
	if err != nil {
		return err
	}
	if saved.Approvals == setup.SkipApprovals {
		r.app.Printf("Approvals are skipped: whoever may talk to the bot can run commands on this machine as you.")
	}
	web := r.app.Home.Web()
	switch chosen, _ := setup.WebHost(r.Web); cmp.Or(chosen, web.Host) {
	case "127.0.0.1":
		r.app.Printf("The web terminal opens only on this machine. For a phone: botmux setup --edit %s --web tailscale (or lan)", bot.AppID)
	case "0.0.0.0":
		if web.Cert == "" {
			r.app.Printf("The web terminal listens to the whole network, in plain HTTP. To encrypt it, set WEB_TLS_CERT and WEB_TLS_KEY in %s.", r.app.Home.Path(".env"))
		}
	}
	if _, running := control.Running(r.app.Home); !running {
		steps = slices.Insert(steps, 0, "Run `botmux start`. To have it start at login, first run `botmux autostart enable`.")
	} else if r.Web != "" {
		steps = slices.Insert(steps, 0, restartForWeb)
	}
	if cli := cmp.Or(saved.CLI, r.clis[0].Traits().ID); cli != scripted.ID && !slices.Contains(r.installed(), cli) {
		steps = slices.Insert(steps, 0, "Install "+cli+", which is not on your PATH, and log in to it.")
	}
	r.app.Printf("\nWhat is left:")
	for i, step := range steps {
		r.app.Printf("%2d. %s", i+1, step)
	}
	r.app.Printf("\n`botmux doctor` checks all this.")
	return nil
}
