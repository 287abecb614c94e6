package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"charm.land/huh/v2"
	"golang.org/x/term"

	"botmux/control/daemon"
	"botmux/control/setup"
	"botmux/store/config"
)

// questions asks a person at a terminal.
type questions struct {
	put func(huh.Field) error
	err error // the first failure; later questions are skipped
}

// newQuestions returns nil if nobody can be asked.
func newQuestions(ctx context.Context, app *App) *questions {
	if input, ok := app.Stdin.(*os.File); !ok || !term.IsTerminal(int(input.Fd())) {
		return nil
	}
	return &questions{put: func(field huh.Field) error {
		err := huh.NewForm(huh.NewGroup(field)).WithInput(app.Stdin).WithOutput(app.Stderr).RunWithContext(ctx)
		if errors.Is(err, huh.ErrUserAborted) {
			return errors.New("cancelled; nothing was written")
		}
		return err
	}}
}

func (q *questions) field(field huh.Field) {
	if q.err == nil {
		q.err = q.put(field)
	}
}

// choose takes pairs of a value and its label.
func (q *questions) choose(answer *string, title, description string, pairs ...string) {
	var options []huh.Option[string]
	for pair := range slices.Chunk(pairs, 2) {
		options = append(options, huh.NewOption(pair[1], pair[0]))
	}
	q.field(huh.NewSelect[string]().Title(title).Description(description).Options(options...).Value(answer))
}

func (q *questions) text(answer *string, title, description string, check func(string) error) {
	q.field(huh.NewInput().Title(title).Description(description).Validate(check).Value(answer))
}

func (r *setupRun) askAction() error {
	var bots []string
	for i := range r.entries {
		bots = append(bots, strconv.Itoa(i), r.entries.Identity(i).String())
	}
	var action, which string
	r.ask.choose(&action, "What would you like to do?", r.app.Home.BotsFile()+" is backed up before any change.",
		"add", "Add a bot", "edit", "Change a bot", "remove", "Remove a bot", "replace", "Replace all bots with a new one")
	if action == "edit" || action == "remove" {
		r.ask.choose(&which, "Which bot?", "", bots...)
		index, _ := strconv.Atoi(which)
		which = cmp.Or(r.entries.Identity(index).AppID, which)
	}
	switch action {
	case "edit":
		r.Edit = which
	case "remove":
		r.Remove = which
	case "replace":
		r.Replace = true
	}
	return r.ask.err
}

func (r *setupRun) askCredentials() error {
	how := "paste"
	switch {
	case r.AppID != "":
	case r.entry == nil:
		how = "scan"
		r.ask.choose(&how, "Each bot is a Feishu or Lark app. Which app is this one?", "",
			"scan", "Create one by scanning a QR code", "paste", "Paste the id and secret of an existing one")
	default:
		how = "keep"
		r.ask.choose(&how, "Its app", "",
			"keep", "Keep it as it is", "scan", "Scan a QR code to add the scopes that it lacks", "paste", "Paste another id and secret")
	}
	if r.QR = how == "scan"; how != "paste" {
		return r.ask.err
	}
	if err := r.askBrand(); err != nil {
		return err
	}
	if r.AppID == "" {
		r.answers.AppID = setup.Current(r.entry).AppID
		r.ask.text(&r.answers.AppID, "App ID", "On the app's credentials page in the developer console; it starts with cli_.", required)
	}
	r.ask.field(huh.NewInput().Title("App Secret").EchoMode(huh.EchoModePassword).Validate(required).Value(&r.answers.Secret))
	return r.ask.err
}

// askBrand comes before a scan too: each brand's app opens only its own link.
func (r *setupRun) askBrand() error {
	if r.Brand == "" {
		r.answers.Brand = setup.Current(r.entry).Brand
		r.ask.choose(&r.answers.Brand, "Do you use Feishu or Lark?", "", config.BrandFeishu, "Feishu (飞书)", config.BrandLark, "Lark")
	}
	return r.ask.err
}

func required(answer string) error {
	if strings.TrimSpace(answer) == "" {
		return errors.New("this is needed")
	}
	return nil
}

// askSettings asks about whatever no flag has settled, and offers what is there now.
func (r *setupRun) askSettings(ctx context.Context) (err error) {
	a, current := &r.answers, setup.Current(r.answers.Apply(r.entry))
	if r.CLI == "" {
		a.CLI = current.CLI
		r.ask.choose(&a.CLI, "Which CLI does it run?", "", r.cliChoices()...)
	}
	if r.Dir == "" {
		a.Dir = cmp.Or(current.Dir, "~")
		r.ask.text(&a.Dir, "Where are your projects?", "A new topic offers the git repositories below these directories. Separate several by commas.",
			func(dirs string) error { _, err := setup.CheckDirs(r.app.Home, dirs); return err })
	}
	if r.Model == "" {
		a.Model = current.Model
		r.ask.text(&a.Model, "Which model?", "Leave it empty for the CLI's own choice.", func(string) error { return nil })
		a.Model = cmp.Or(a.Model, setup.Clear)
	}
	if len(r.Operator) == 0 {
		a.Operators = current.Operators
		r.askOperators(ctx)
	}
	if r.Approvals == "" {
		a.Approvals = current.Approvals
		r.ask.choose(&a.Approvals, "When the CLI wants to run a command or change a file", "",
			setup.SkipApprovals, "Let it: whoever may talk to the bot can run commands as you", setup.AskApprovals, "Ask an operator, with buttons in the chat")
	}
	if r.Web == "" && r.app.Home.Getenv("WEB_HOST")+r.app.Home.Getenv("WEB_EXTERNAL_HOST") == "" {
		r.ask.choose(&r.Web, "Who can reach the web terminal?", "A link that can type into it is a shell on this machine. /screen shows the terminal in the chat either way.",
			webChoices(setup.TailscaleAddress())...)
	}
	if r.ask.err != nil {
		return r.ask.err
	}
	a.Dir, err = setup.CheckDirs(r.app.Home, a.Dir)
	return err
}

// askOperators asks again while Feishu does not know somebody, until the same answer is given twice.
func (r *setupRun) askOperators(ctx context.Context) {
	hint := "Email addresses, mobile numbers or open_ids, separated by commas; the first is the owner. After a scan, yours is filled in."
	for doubted := ""; ; doubted = r.answers.Operators {
		r.ask.text(&r.answers.Operators, "Who operates it?", hint, setup.CheckOperators)
		if r.ask.err != nil || r.answers.Operators == doubted || !r.warnOfUnknownOperators(ctx) {
			return
		}
		hint = "Correct it, or press Enter to keep it."
	}
}

// webChoices puts the default first.
func webChoices(tailscale string) []string {
	choices := []string{setup.WebLocal, "Only this machine", setup.WebLAN, "The whole network, in plain HTTP unless you give it a certificate"}
	if tailscale != "" {
		return append([]string{setup.WebTailscale, "Your devices on Tailscale, at " + tailscale}, choices...)
	}
	return choices
}

func (r *setupRun) cliChoices() []string {
	var present, absent []string
	installed := r.installed()
	for _, adapter := range daemon.Offered(r.clis) {
		if traits := adapter.Traits(); slices.Contains(installed, traits.ID) {
			present = append(present, traits.ID, traits.Name)
		} else {
			absent = append(absent, traits.ID, traits.Name+" (not installed)")
		}
	}
	return append(present, absent...)
}
