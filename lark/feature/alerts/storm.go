package alerts

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session/backoff"
	"botmux/store"
)

const (
	// In any stormWindow, one webhook or listener starts perSource investigations in a chat, and all together perPlace.
	stormWindow         = 10 * time.Minute
	perSource, perPlace = 5, 20

	maxLines = 15
	// redrawPause keeps a storm from spending the app's quota on its own card.
	redrawPause = 3 * time.Second

	actionInvestigate = "alerts_investigate"
)

// A budget lists the investigations that have lately started in a chat or a topic.
type budget []spent

type spent struct {
	Source string    `json:"source"`
	At     time.Time `json:"at"`
}

func (b budget) recent(now time.Time) budget {
	return slices.DeleteFunc(slices.Clone(b), func(s spent) bool { return now.Sub(s.At) >= stormWindow })
}

// A storm is the events that found no budget left in one place.
type storm struct {
	Card  string    `json:"card"`
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	Total int       `json:"total"`
	Lines []line    `json:"lines"`
}

// A line is those of a storm's events that have one source and title.
type line struct {
	Source   string `json:"source"`
	Title    string `json:"title"`
	Count    int    `json:"count"`
	Resolved int    `json:"resolved,omitempty"`
	Job      string `json:"job,omitempty"` // the first, until somebody has it investigated
}

const (
	budgets = store.Bucket[budget]("alerts-budgets") // by topic.Key
	storms  = store.Bucket[storm]("alerts-storms")   // by topic.Key
	summed  = store.Bucket[job]("alerts-summed")     // by id: those that a storm's card offers
)

// spend takes one investigation from the budget, if one is left.
func spend(tx *store.Tx, in arrival) (allowed bool, err error) {
	if in.Limit == 0 {
		return true, nil
	}
	key := topic.Key(in.home())
	all, _, _ := budgets.Get(tx, key) // after damage, it is whole again
	all = all.recent(in.Received)
	own := slices.DeleteFunc(slices.Clone(all), func(s spent) bool { return s.Source != in.Source })
	// The many comments of one review open no topics, and so count only against the topic that they go to.
	if len(all) >= max(perPlace, in.Limit) || len(own) >= in.Limit && in.home().Root == "" && !in.Joins {
		return false, nil
	}
	return true, budgets.Put(tx, key, append(all, spent{in.Source, in.Received}))
}

func (s *storm) line(source, title string) *line {
	if i := slices.IndexFunc(s.Lines, func(l line) bool { return l.Source == source && l.Title == title }); i >= 0 {
		return &s.Lines[i]
	}
	return nil
}

func (s *storm) resolve(i incident) {
	if l := s.line(i.Source, i.Summary.Title); l != nil {
		l.Resolved++
	}
}

// sum counts a job in the storm of its place. A storm is over once a stormWindow has passed without such a job.
func (a *alerts) sum(tx *store.Tx, j job) (err error) {
	key := topic.Key(j.home())
	s, _, _ := storms.Get(tx, key) // after damage, a new card begins
	if j.Received.Sub(s.Last) >= stormWindow {
		s = storm{Card: cardKey("storm-" + j.ID), First: j.Received}
	}
	s.Last, s.Total = j.Received, s.Total+1
	if l := s.line(j.Source, j.Summary.Title); l != nil {
		l.Count++
	} else if len(s.Lines) < maxLines {
		s.Lines = append(s.Lines, line{Source: j.Source, Title: j.Summary.Title, Count: 1, Job: j.ID})
		err = summed.Put(tx, j.ID, j)
	}
	return errors.Join(err, storms.Put(tx, key, s), a.redraws.Add(tx, key, j.home()))
}

func (a *alerts) amendStorm(tx *store.Tx, place outbox.Place, change func(*storm)) error {
	s, found, _ := storms.Get(tx, topic.Key(place))
	if !found {
		return nil
	}
	change(&s)
	return errors.Join(storms.Put(tx, topic.Key(place), s), a.redraws.Add(tx, topic.Key(place), place))
}

func (a *alerts) redraw(ctx context.Context, key string, place outbox.Place) error {
	err := a.DB.Update(func(tx *store.Tx) (err error) {
		if s, found, _ := storms.Get(tx, key); found {
			err = a.Outbox.SetCard(tx, s.Card, place, a.drawStorm(place.App, s))
		}
		return errors.Join(err, a.redraws.Bucket.Delete(tx, key))
	})
	backoff.Sleep(ctx, redrawPause)
	return err
}

func (a *alerts) drawStorm(app string, s storm) card.Card {
	bot, _ := a.Bots.Bot(app)
	c := card.Card{Title: stormTitle.With(s.Total).In(bot.Lang), Color: card.Orange}
	c.Summary = c.Title
	offer := card.Select{Placeholder: stormPick.In(bot.Lang), Action: card.Action{Name: actionInvestigate}}
	rest, list := s.Total, ""
	for _, l := range s.Lines {
		rest, list = rest-l.Count, list+strconv.Itoa(l.Count)+" × "+l.Title+" · "+l.Source
		if l.Resolved > 0 {
			list += " · " + stormResolved.With(l.Resolved).In(bot.Lang)
		}
		if list += "\n"; l.Job != "" {
			offer.Options = append(offer.Options, card.Option{Label: card.Line(l.Title, maxTitle/2), Value: l.Job})
		}
	}
	if rest > 0 {
		list += stormRest.With(rest).In(bot.Lang)
	}
	c.Add(card.Text(stormWhy.With(perSource, perPlace).In(bot.Lang)), card.Rule(), card.Text(strings.TrimSpace(list)))
	if len(offer.Options) > 0 {
		c.Add(offer.Element())
	}
	c.Add(card.Note(clock(bot, s.First) + " – " + clock(bot, s.Last)))
	return c
}

// investigate gives a topic to the event that an operator has picked from a storm's card.
func (a *alerts) investigate(_ context.Context, call *command.Call) (texts.Text, error) {
	return stormPicked, call.Commit(func(tx *store.Tx) error {
		j, found, err := summed.Get(tx, call.Click.Option)
		if !found || j.Place.App != call.Bot.AppID {
			return errors.Join(err, texts.CardOutOfDate)
		}
		shown := incidentOf(j)
		if known, _, _ := incidents.Get(tx, j.Incident); known.Summed {
			known.Delivery, known.Summed = j.ID, false
			shown, err = known, incidents.Put(tx, j.Incident, known)
		} else if known.Count > 0 {
			return stormHasTopic
		}
		call.Deed.Action, call.Deed.Subject = "investigate", j.ID
		return errors.Join(err, summed.Delete(tx, j.ID), a.begin(tx, j, shown),
			a.amend(tx, j.ID, func(d *Delivery) { d.become(Accepted, texts.Text{}) }),
			a.amendStorm(tx, j.home(), func(s *storm) {
				if l := s.line(j.Source, j.Summary.Title); l != nil && l.Job == j.ID {
					l.Job = ""
				}
			}))
	})
}
