package doctor

import (
	"context"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/session/sandbox"
	"botmux/session/shellenv"
	"botmux/store/config"
)

const (
	probeTimeout = time.Minute
	trustsGuests = `"trustGuests" is on, so whoever may talk to it can run any command as this user; remove that from bots.json to confine guests`
	leakCure     = "let no guest talk to a bot until this passes, and report it"
)

// sandbox tries a sandbox on files and a server of its own making, with a control.
func (d *Doctor) sandbox(ctx context.Context) {
	const subject = "sandbox"
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := sandbox.Check(ctx); err != nil {
		if slices.ContainsFunc(d.Config.Bots, func(bot config.Bot) bool { return bot.Sandbox && bot.Host == "" }) {
			d.report(Problem, subject, "%v", texts.SandboxStopsAll.With(texts.Of(err)))
		} else {
			d.report(Warning, subject, "%v", texts.SandboxStopsGuests.With(texts.Of(err)))
		}
		return
	}
	if err := sandbox.Probe(ctx, d.Self); err != nil {
		d.report(Problem, subject, "%v; %s", err, leakCure)
		return
	}
	d.report(OK, subject, "it holds: a probe reached the home, bots.json, git's hooks, a secret, a local server and another process only without it")
	for _, bot := range d.Config.Bots {
		if bot.Host == "" {
			d.confinedCLI(bot)
		}
	}
}

// confinedCLI checks that a bot's CLI has what it needs in a sandbox, such as a key that can be kept from it.
func (d *Doctor) confinedCLI(bot config.Bot) {
	subject := "botmux-" + bot.Name + ": sandbox"
	if bot.TrustGuests && !bot.Sandbox {
		d.report(Warning, subject, trustsGuests)
		return
	}
	cli, unknown := d.CLIs.Find(bot.CLI)
	_, environ, missing := d.Locate(bot)
	if unknown != nil || missing != nil {
		return // the check of its CLI says so
	}
	err, daemons := sandbox.CheckCLI(cli, shellenv.Parse(environ)), d.botStatus(bot).Warnings
	start, _, _ := strings.Cut(texts.SandboxStopsGuests.En, "%")
	switch i := slices.IndexFunc(daemons, func(warning string) bool { return strings.HasPrefix(warning, start) }); {
	case err != nil && bot.Sandbox:
		d.report(Problem, subject, "%v", texts.SandboxStopsAll.With(texts.Of(err)))
	case err != nil:
		d.report(Warning, subject, "%v", texts.SandboxStopsGuests.With(texts.Of(err)))
	case i >= 0: // a service has its own environment and limits
		d.report(Warning, subject, "it would start from this shell, but when the daemon last tried, %s", daemons[i])
	case bot.Sandbox:
		d.report(OK, subject, "every session is confined")
	default:
		d.report(OK, subject, "guests are confined")
	}
}
