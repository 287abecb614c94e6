package doctor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/control"
	"botmux/store/config"
)

// hosts asks each host anew, and leaves what they have said in the Status.
func (d *Doctor) hosts(ctx context.Context) {
	if len(d.Config.Hosts) == 0 {
		return
	}
	status, err := d.CheckHosts(ctx)
	if err != nil {
		d.report(Problem, "hosts", "they cannot be checked: %v", err)
		return
	}
	d.Status = status
	for _, host := range status.Hosts {
		if _, wanted := d.Config.Hosts[host.Name]; wanted {
			d.host(host)
		}
	}
}

func (d *Doctor) host(host control.HostStatus) {
	subject := "host " + host.Name
	switch {
	case host.State == control.HostAway:
		since := "it cannot be reached"
		if d.Status.Running && !host.Since.IsZero() {
			since = "it has been away since " + host.Since.Format(time.DateTime)
		}
		d.report(Problem, subject, "%s: %s; its entry in %s must work for the user who runs botmux, with nothing typed", since, host.Error, d.Home.SettingsFile())
	case host.State == control.HostConnecting:
		d.report(Warning, subject, "it is still connecting (%s); run doctor again in a minute", cmp.Or(host.Error, "no answer yet"))
	case host.Error != "":
		d.report(Problem, subject, "%s", host.Error)
	case host.State == control.HostStopped:
		d.report(Warning, subject, "only the daemon can check it; run `botmux start`, and then doctor again")
	case host.State == control.HostUnused:
		d.report(OK, subject, "no topic has a machine there now; its CLIs are checked while one does")
	default:
		d.report(OK, subject, "connected, botmux %s on %s; CLIs: %s", host.Version, host.Platform, cmp.Or(host.Installed(), "not known"))
	}
	for _, warning := range host.Warnings {
		d.report(Warning, subject, "%s", warning)
	}
	if host.Survey != nil && host.Survey.Leak != (texts.Text{}) {
		d.report(Problem, subject+": sandbox", "%v; %s", host.Survey.Leak, leakCure)
	}
}

// afar reports on a bot's CLI, directories and sandbox as its host has found them.
func (d *Doctor) afar(bot config.Bot) {
	say := func(level Level, about, format string, args ...any) {
		d.report(level, "botmux-"+bot.Name+": "+about, "on the host %s: "+format, append([]any{bot.Host}, args...)...)
	}
	if bot.TrustGuests && !bot.Sandbox {
		say(Warning, "sandbox", trustsGuests)
	}
	i := slices.IndexFunc(d.Status.Hosts, func(host control.HostStatus) bool { return host.Name == bot.Host && host.Survey != nil })
	if i < 0 {
		return // the check of its host says why
	}
	survey := d.Status.Hosts[i].Survey
	found, asked := survey.Bots[bot.AppID]
	for _, dir := range found.MissingDirs {
		say(Problem, "directory", "%v", texts.HostLacksDir.With(dir))
	}
	switch {
	case !asked:
		say(Warning, "CLI", "it was not checked, since the daemon has not taken up this entry; `botmux status` says why")
		return
	case found.NoCLI != texts.Text{}:
		say(Problem, "CLI", "%v", found.NoCLI)
		return
	case found.VersionError != "":
		say(Warning, "CLI", "`%s --version` fails (%s: %.200s); run it there to see why", found.CLI.Path, found.VersionError, found.Version)
	default:
		say(OK, "CLI", "%s, %.200s", found.CLI.Path, found.Version)
	}
	if found.Shell != (texts.Text{}) {
		say(Warning, "environment", "%v", found.Shell)
	}
	if found.CLI.Login == adapters.LoggedOut {
		say(Problem, "login", "%v", texts.HostLacksLogin.With(found.CLI.Name, found.CLI.Path))
	}
	switch lacks := found.NoSandbox != (texts.Text{}); {
	case bot.TrustGuests && !bot.Sandbox, survey.Leak != texts.Text{}:
	case lacks && bot.Sandbox:
		say(Problem, "sandbox", "%v", texts.SandboxStopsAll.With(found.NoSandbox))
	case lacks:
		say(Warning, "sandbox", "%v", texts.SandboxStopsGuests.With(found.NoSandbox))
	case bot.Sandbox:
		say(OK, "sandbox", "every session is confined")
	default:
		say(OK, "sandbox", "guests are confined")
	}
}
