package doctor

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/control"
	"botmux/control/setup"
	"botmux/lark"
	"botmux/session/shellenv"
	"botmux/store/config"
)

const (
	versionTimeout = 20 * time.Second
	// smallestQuota is the month's calls of the most frugal free plan.
	smallestQuota = 10_000
)

func (d *Doctor) cli(ctx context.Context, bot config.Bot) {
	subject := "botmux-" + bot.Name + ": CLI"
	argv, environ, err := d.Locate(bot)
	if err != nil {
		d.report(Problem, subject, "%v", err)
		return
	}
	if problem := shellenv.New(environ, nil, slog.New(slog.DiscardHandler)).Problem(bot.LaunchShell); problem != (texts.Text{}) {
		d.report(Warning, "botmux-"+bot.Name+": environment", "%v", problem)
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	said, err := adapters.Version(ctx, argv, environ)
	if err != nil {
		d.report(Warning, subject, "`%s --version` fails (%v: %.200s); run it in a terminal to see why", strings.Join(argv, " "), err, said)
		return
	}
	d.report(OK, subject, "%s, %.200s", strings.Join(argv, " "), said)
}

func (d *Doctor) directories(bot config.Bot) {
	dirs := append(slices.Clone(bot.WorkingDirs), bot.DefaultWorkingDir, bot.DefaultOncall.WorkingDir)
	for _, chat := range bot.OncallChats {
		dirs = append(dirs, chat.WorkingDir)
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		if dir != "" && !config.IsDir(dir) {
			d.report(Problem, "botmux-"+bot.Name+": directory", "%s is not a directory; create it, or correct it in bots.json", dir)
		}
	}
}

func (d *Doctor) app(ctx context.Context, bot config.Bot) {
	subject, client := "botmux-"+bot.Name+": ", setup.Client(bot)
	name, err := setup.CheckCredentials(ctx, bot, client)
	if err != nil {
		d.report(Problem, subject+"credentials", "%v", err)
		return
	}
	d.report(OK, subject+"credentials", "%s is called %s", bot.AppID, name)
	d.console(ctx, subject, bot, client)
	for _, failure := range setup.UnknownOperators(ctx, client, bot.AllowedUsers) {
		d.report(Problem, subject+"operators", "%v", failure)
	}
	switch status := d.botStatus(bot); {
	case status.State == control.BotConnected:
		d.report(OK, subject+"connection", "connected; if the bot still hears nothing, %s", setup.Subscriptions(bot))
	case d.Status.Running:
		d.report(Problem, subject+"connection", "%s: %s; see `botmux logs`", status.State, status.Error)
	}
}

func (d *Doctor) botStatus(bot config.Bot) control.BotStatus {
	for _, status := range d.Status.Bots {
		if status.AppID == bot.AppID {
			return status
		}
	}
	return control.BotStatus{State: control.BotStopped}
}

// console reports what is left to do in the developer console.
func (d *Doctor) console(ctx context.Context, subject string, bot config.Bot, client *lark.Client) {
	cure := func(page string) string { return "at " + setup.ConsolePage(bot, page) + ", then publish a version" }
	gaps, err := client.Gaps(ctx)
	if err != nil {
		d.report(Warning, subject+"scopes", "they cannot be read (%v); add application:application:self_manage %s", err, cure("auth"))
		return
	}
	if len(gaps.Scopes) == 0 {
		d.report(OK, subject+"scopes", "all %d are granted", len(lark.NeededScopes()))
	}
	d.missing(subject+"scopes", gaps.Scopes, "add it "+cure("auth"))
	if len(gaps.Subscriptions) == 0 && !gaps.Unsure {
		d.report(OK, subject+"events", "all are subscribed, and so is the card callback")
	}
	d.missing(subject+"events", gaps.Subscriptions, "subscribe to it over the long connection "+cure("event"))
	if state := gaps.Publication(); state != "" {
		d.report(Problem, subject+"version", "%s; see %s", state, setup.ConsolePage(bot, "version"))
	}
}

func (d *Doctor) missing(subject string, needs []lark.Need, cure string) {
	for _, need := range needs {
		level := Warning
		if need.Essential {
			level = Problem
		}
		d.report(level, subject, "%s is missing, which is needed for %s; %s", need.Name, need.For, cure)
	}
}

func (d *Doctor) calls() {
	const subject, cure = "API calls", `"monthlyCallBudget" in bots.json keeps the last of them for answers, and "disableStreamingCard": true saves most`
	total, spent := 0, false
	for _, bot := range d.Status.Bots {
		total, spent = total+bot.Calls, cmp.Or(spent, bot.QuotaSpent)
	}
	switch {
	case spent:
		d.report(Problem, subject, "the tenant's quota is spent until the 1st, after %d calls of ours; upgrade its plan. %s", total, cure)
	case total >= smallestQuota*8/10:
		d.report(Warning, subject, "%d this month, and some free plans allow %d for all the tenant's apps; %s", total, smallestQuota, cure)
	case d.Status.Running:
		d.report(OK, subject, "%d this month", total)
	}
}
