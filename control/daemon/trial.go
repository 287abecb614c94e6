package daemon

import (
	"context"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/route"
	"botmux/lark/slash"
)

// wireTrials answers the buttons of the card that `botmux doctor --live` posts.
func (d *daemon) wireTrials() {
	var trials control.Trials
	control.GetTrial.Serve(d.api, trials.Get)
	d.table.Add(slash.Rows{Buttons: []slash.Button{{
		Name: control.TrialAction, Right: route.Talk, Repeatable: true,
		Run: func(_ context.Context, call *slash.Call) (texts.Text, error) {
			trials.Note(call.Click.Card, call.Click.Name, call.Click.Form)
			return texts.TrialHeard, nil
		},
	}}})
}
