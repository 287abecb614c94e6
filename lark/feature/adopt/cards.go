package adopt

import (
	"path/filepath"
	"strings"
	"time"

	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/session"
	"botmux/store"
)

// The picker's action, and the arguments that say where /adopt was sent.
const (
	actionPick = "adopt_select"
	argCommand = "command"
	argRoot    = "root"
	argThread  = "thread"
)

// maxOptions keeps the picker within a card's size. Any other pane can be named by its address.
const maxOptions = 50

func pickerKey(app, command string) string { return store.Key("adopt", app, command) }

func pickerCard(call *command.Call, panes []candidate) card.Card {
	menu := card.Select{
		Placeholder: call.Say(adoptChoose),
		Action:      card.Action{Name: actionPick}.With(argCommand, call.Message.ID).With(argRoot, call.Place.Root).With(argThread, call.Place.Thread).With(card.ArgIn, call.Place.In),
	}
	for _, c := range panes[:min(len(panes), maxOptions)] {
		uptime := card.Duration(time.Since(time.UnixMilli(c.Started)))
		label := strings.Join([]string{c.cli.Name, card.Line(filepath.Base(c.dir), 30), card.Line(c.Address, 30), uptime}, " · ")
		menu.Options = append(menu.Options, card.Option{Label: label, Value: c.choice()})
	}
	picker := card.Card{Title: call.Say(adoptPickerTitle), Color: card.Blue}
	picker.Add(card.Text(call.Say(adoptFound.With(len(panes)))), menu.Element())
	return picker
}

func (a adoption) adoptedCard(call *command.Call, info session.Info, c candidate) card.Card {
	cards := card.Session{Info: info, Lang: call.Bot.Lang, TerminalURL: a.Terminals.ReadLink(info.ID)}
	adopted := card.Card{Title: call.Say(adoptedTitle.With(c.cli.Name)), Subtitle: c.Address, Color: card.Green}
	adopted.Add(card.Text(call.Say(adoptedHow)), card.Buttons(cards.Controls()...), cards.LinkNote(), card.Note(c.dir))
	return adopted
}
