package daemon

import (
	"context"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/command"
	"botmux/lark/route"
)

// wireTrials answers the buttons of the card that `botmux doctor --live` posts.
func (d *daemon) wireTrials() {
	var trials control.Trials
	control.GetTrial.Serve(d.api, trials.Get)
	d.table.Add(command.Rows{Buttons: []command.Button{{
		Name: control.TrialAction, Right: route.Talk, Repeatable: true,
		Run: func(_ context.Context, call *command.Call) (texts.Text, error) {
			trials.Note(call.Click.Card, call.Click.Name, call.Click.Form)
			return texts.TrialHeard, nil
		},
	}}})
}
