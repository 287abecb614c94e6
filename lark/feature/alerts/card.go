package alerts

import (
	"cmp"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/store/config"
)

// draw makes the card that opens a topic, and on which its alert's repeats count up.
func (a *alerts) draw(i incident) card.Card {
	bot, _ := a.Bots.Bot(i.Place.App)
	s := i.Summary
	c := card.Card{Title: s.Title, Color: cmp.Or(s.Color, card.Blue)}
	footer := []string{i.Source, clock(bot, i.First)}
	if i.Count > 1 {
		c.Subtitle = cardRepeats.With(i.Count, clock(bot, i.Last)).In(bot.Lang)
	}
	if !i.Resolved.IsZero() {
		c.Title, c.Color = cardResolved.With(s.Title).In(bot.Lang), card.Green
		footer = append(footer, cardResolvedAt.With(clock(bot, i.Resolved), lasted(i)).In(bot.Lang))
	}
	c.Summary = c.Title
	var fields []string
	for _, f := range s.Fields {
		fields = append(fields, f.Name+": "+f.Value)
	}
	var links []card.Button
	for _, link := range s.Links {
		links = append(links, card.Button{Label: link.Name, URL: link.Value})
	}
	c.Add(card.Text(s.Text), card.Text(strings.Join(fields, "\n")), card.Buttons(links...), card.Note(strings.Join(footer, " · ")))
	return c
}

func clock(bot config.Bot, t time.Time) string {
	return t.In(cmp.Or(bot.Zone, time.UTC)).Format("01-02 15:04")
}

func lasted(i incident) texts.Text {
	minutes := max(1, int(i.Resolved.Sub(i.First).Round(time.Minute).Minutes()))
	if minutes < 120 {
		return inMinutes.With(minutes)
	}
	return inHours.With((minutes + 30) / 60)
}
