package usage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/store"
)

// show is /usage. A group sees only what was used in it, and a guest only this topic's and their own.
func (u *usage) show(_ context.Context, call *command.Call) (texts.Text, error) {
	days, err := readDays(strings.TrimSpace(call.Args))
	if err != nil {
		return texts.Text{}, err
	}
	c, err := store.Read(u.DB, func(tx *store.Tx) (card.Card, error) { return u.usageCard(tx, call, days), nil })
	if err != nil {
		return texts.Text{}, err
	}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error { return u.Outbox.Post(tx, call.Place, outbox.Card(c)) })
}

func (u *usage) usageCard(tx *store.Tx, call *command.Call, days int) card.Card {
	var here Figures
	everyBot := tally{}
	scope, app := scopeGroup, call.Bot.AppID
	if call.Guest {
		scope = scopeOwn
	} else if call.Direct {
		scope = scopeBot
	}
	report := u.report(tx, days, func(e entry) bool {
		if everyBot.add(e.App, u.botName(e.App), e.Spend); e.Topic == call.Place.Anchor() {
			here.add(e.Spend)
		}
		switch {
		case call.Guest:
			return e.App == app && e.Person.ID == call.Sender.ID
		case call.Direct:
			return e.App == app
		}
		return e.Chat == call.Place.Chat
	})
	line := func(label texts.Text, f Figures) texts.Text { return usageLine.With(label, figures(f)) }
	var lines []texts.Text
	if call.Place.Root != "" && (here.Tokens > 0 || call.Session.ID != "") {
		lines = append(lines, line(thisTopic, here))
	}
	total := report.Total
	lines = append(lines, line(today.With(scope), report.Days[days-1].Figures), line(lastDays.With(scope, days), total))
	if used, most := u.allowance(tx, app, bridge.Sender{ID: call.Sender.ID}); call.Guest && most > 0 {
		lines = append(lines, capLine.With(Count(used), Count(most)))
	}
	c := card.Card{Title: call.Say(usageTitle), Color: card.Blue, Summary: call.Say(lines[0])}
	c.Add(paragraph(call, lines), paragraph(call, u.quotaLines(tx, app)))
	if report.Days = slices.DeleteFunc(report.Days, func(day Row) bool { return day.Figures == Figures{} }); call.Direct {
		report.Bots = everyBot.largestFirst()
	}
	slices.Reverse(report.Days)
	if c.Add(rows(call, byDay, report.Days)); !call.Guest {
		c.Add(rows(call, byTopic, report.Topics), rows(call, byPerson, report.People), rows(call, byBot, report.Bots))
	}
	note := kinds.With(Count(total.Input), Count(total.Cached), Count(total.Output))
	switch {
	case total.Cost > 0:
		note = texts.Lines.With(note, costIsEstimate)
	case total.Tokens > 0:
		note = texts.Lines.With(note, noCost)
	default:
		note = noTokens
	}
	c.Add(card.Note(call.Say(note)))
	return c
}

func figures(f Figures) string {
	return strings.TrimSuffix(Count(f.Tokens)+" tokens · "+Dollars(f.Cost), " · ")
}

func paragraph(call *command.Call, lines []texts.Text) card.Element {
	said := make([]string, len(lines))
	for i, line := range lines {
		said[i] = call.Say(line)
	}
	return card.Text(strings.Join(said, "\n"))
}

func rows(call *command.Call, title texts.Text, all []Row) card.Element {
	var lines []texts.Text
	for _, row := range all[:min(len(all), maxListed)] {
		lines = append(lines, usageLine.With(card.Line(cmp.Or(row.Name, row.ID, call.Say(inTerminal)), 40), figures(row.Figures)))
	}
	if len(all) > maxListed {
		lines = append(lines, moreRows.With(len(all)-maxListed))
	}
	return card.Panel(call.Say(title), paragraph(call, lines))
}

func (u *usage) quotaLines(tx *store.Tx, app string) (lines []texts.Text) {
	for _, a := range u.accountsOf(tx, app) {
		if !a.LimitedUntil.IsZero() {
			lines = append(lines, limitedLine.With(a.CLI, u.moment(a.LimitedUntil)))
		} else if len(a.Quotas) == 0 {
			lines = append(lines, noQuota.With(a.CLI))
		}
		for _, q := range a.Quotas {
			lines = append(lines, quotaLine.With(a.CLI, Stretch(q), q.Percent, u.moment(q.Resets)))
		}
	}
	return lines
}

// Stretch spells the time that a quota is for.
func Stretch(q bridge.Quota) texts.Text {
	const hour, day = 60, 24 * 60
	if q.Minutes >= 2*day {
		return stretchDays.With((q.Minutes + day/2) / day)
	}
	return stretchHours.With(max(1, (q.Minutes+hour/2)/hour))
}
