package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/sim"
	"botmux/store/config"
)

const probeTimeout = 90 * time.Second

// errAnswered ends a demo whose probe has passed.
var errAnswered = errors.New("answered")

// Probe takes one message through the whole of botmux and a real CLI, in a
// scratch HOME with the mock model. declared are the CLIs of config.json.
func Probe(ctx context.Context, self string, cli adapters.Adapter, declared map[string]json.RawMessage) error {
	if err := usable(cli.Traits(), true); err != nil {
		return err
	}
	err := Run(ctx, Options{CLI: cli, MockModel: true, Lang: texts.En, Self: self, probe: &probe{declared}})
	if errors.Is(err, errAnswered) {
		return nil
	}
	return errors.Join(err, ctx.Err())
}

type probe struct{ declared map[string]json.RawMessage }

func (p *probe) prepare(home config.Home) error {
	settings, err := json.Marshal(map[string]any{"clis": p.declared})
	if err != nil {
		return err
	}
	return config.WriteFile(home.SettingsFile(), settings, 0o600)
}

func (*probe) run(ctx context.Context, t *tenant) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	word, bot, person := "probe"+rand.Text(), t.bots[0], t.people[0]
	asked, err := t.Post(sim.Draft{From: person, Chat: t.DM(person, bot), Content: sim.Text("[[say " + word + "]]")})
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		changed := t.Changed()
		for _, m := range t.Messages(sim.Under(asked), sim.From(bot)) {
			switch { // of the cards, only an answer has no title
			case m.Card == nil:
			case m.Card.Title == "" && strings.Contains(m.Text, word):
				return errAnswered
			case m.Card.Title == texts.CardFailure.En:
				return errors.New(card.Line(m.Text, 500))
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	var shown []string
	for _, m := range t.Messages(sim.Under(asked), sim.From(bot)) {
		shown = append(shown, card.Line(m.Text, 500))
	}
	return fmt.Errorf("no answer came in %s; the chat shows: %s", probeTimeout, strings.Join(shown, " | "))
}
