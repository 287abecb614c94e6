package cli

import (
	"cmp"
	"context"
	"strings"

	"botmux/adapters/scratch"
	"botmux/assets/texts"
	"botmux/control/demo"
)

type demoCommand struct {
	CLI       string `name:"cli" placeholder:"ID" help:"The CLI behind the bots: a cliId, or scripted. By default the first that is installed."`
	MockModel bool   `help:"Run the real CLI in a scratch HOME against a mock model: no account, no cost."`
	Lang      string `enum:"zh,en," default:"" placeholder:"zh|en" help:"The language to start in. By default the locale's."`
	Port      uint16 `placeholder:"N" help:"The chat page's port. By default a free one."`
}

func (c *demoCommand) Run(ctx context.Context, app *App) error {
	cli, err := demo.ChooseCLI(app.Adapters, c.CLI, c.MockModel)
	if err != nil {
		return err
	}
	options := demo.Options{
		CLI: cli, MockModel: c.MockModel, Lang: c.lang(app), Port: int(c.Port), Self: app.Self, Environ: app.Environ,
	}
	if traits := cli.Traits(); !c.MockModel && scratch.NeedsLogin(traits.ID, app.Home.Env) {
		if options.MockModel, err = offerMockModel(ctx, app, traits.Name); err != nil {
			return err
		}
	}
	options.Ready = func(link, home string) {
		app.Warnf("The demo is running. Behind its bots is %s.\nOpen this in a browser:\n", options.Describe())
		app.Printf("  %s", link)
		app.Warnf("\nOther commands work on it too: BOTMUX_HOME=%s botmux list\nCtrl+C ends the demo and removes its files.", home)
	}
	return demo.Run(ctx, options)
}

func (c *demoCommand) lang(app *App) texts.Lang {
	env := app.Home.Env
	if strings.HasPrefix(cmp.Or(c.Lang, env["LC_ALL"], env["LC_MESSAGES"], env["LANG"]), "zh") {
		return texts.Zh
	}
	return texts.En
}

func offerMockModel(ctx context.Context, app *App, cli string) (bool, error) {
	ask := newQuestions(ctx, app)
	if ask == nil {
		app.Warnf("%s does not seem to be logged in. To try it without an account, add --mock-model.", cli)
		return false, nil
	}
	answer := "mock"
	ask.choose(&answer, cli+" does not seem to be logged in.", "",
		"mock", "Run it against a mock model, at no cost (--mock-model)", "real", "Use it as it is")
	return answer == "mock", ask.err
}
