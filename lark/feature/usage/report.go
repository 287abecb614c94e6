package usage

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/bridge"
	"botmux/lark/api"
	"botmux/session"
	"botmux/store"
)

const defaultDays, maxDays = 30, 366

// Get returns what has been used in the last days.
const Get = api.Route[Query, Report]("GET /api/usage")

// Query narrows a Report.
type Query struct {
	Days string `json:"days,omitempty"` // how many, today included
	Bot  string `json:"bot,omitempty"`  // an index, a name or an app id
}

// Report has the same Total four times over: by day, oldest first, and by topic, person and bot, the largest first.
type Report struct {
	Zone     string    `json:"zone"` // in which a day begins
	Total    Figures   `json:"total"`
	Days     []Row     `json:"days"`
	Topics   []Row     `json:"topics"`
	People   []Row     `json:"people"`
	Bots     []Row     `json:"bots"`
	Accounts []Account `json:"accounts"`
}

// Figures are as in bridge.Spend, with the sum of the tokens.
type Figures struct {
	Tokens int     `json:"tokens"`
	Input  int     `json:"input"`
	Cached int     `json:"cached"`
	Output int     `json:"output"`
	Cost   float64 `json:"cost"`
}

func (f *Figures) add(s bridge.Spend) {
	const finest = 1e6 // or a sum shows the noise of its floats
	*f = Figures{f.Tokens + s.Tokens(), f.Input + s.Input, f.Cached + s.Cached, f.Output + s.Output, math.Round((f.Cost+s.Cost)*finest) / finest}
}

// Row is one day, topic, person or bot. The person with no ID is whoever typed in the terminal.
type Row struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	Figures
}

// Account is one login of a CLI, with the quotas that it has told and that have not reset since.
type Account struct {
	CLI          string         `json:"cli"`
	Bots         []string       `json:"bots"`
	Quotas       []bridge.Quota `json:"quotas"`
	Seen         time.Time      `json:"seen"`
	LimitedUntil time.Time      `json:"limitedUntil,omitzero"`
}

// A tally adds up rows by their ids.
type tally map[string]*Row

func (t tally) add(id, name string, s bridge.Spend) {
	if t[id] == nil {
		t[id] = &Row{ID: id}
	}
	t[id].Name = cmp.Or(name, t[id].Name)
	t[id].add(s)
}

func (t tally) largestFirst() []Row {
	rows := make([]Row, 0, len(t))
	for _, row := range t {
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.ID, b.ID)) })
	return rows
}

func (u *usage) get(_ context.Context, query Query) (Report, error) {
	days, err := readDays(query.Days)
	if err != nil {
		return Report{}, api.Refuse(err)
	}
	app := ""
	if query.Bot != "" {
		bot, err := u.FindBot(query.Bot)
		if err != nil {
			return Report{}, api.Refuse(err)
		}
		app = bot.AppID
	}
	return store.Read(u.DB, func(tx *store.Tx) (Report, error) {
		report := u.report(tx, days, func(e entry) bool { return app == "" || e.App == app })
		report.Accounts = u.accountsOf(tx, app)
		return report, nil
	})
}

// readDays takes "7", and also "7d", "７天" and "7 days".
func readDays(text string) (int, error) {
	if text == "" {
		return defaultDays, nil
	}
	number := strings.Map(func(r rune) rune {
		if r >= '０' && r <= '９' {
			return r - '０' + '0'
		}
		return r
	}, strings.ToLower(text))
	for _, unit := range []string{"days", "day", "d", "天"} {
		number = strings.TrimSuffix(number, unit)
	}
	days, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || days < 1 || days > maxDays {
		return 0, badDays.With(maxDays, bridge.Shorten(text, 20))
	}
	return days, nil
}

func (u *usage) report(tx *store.Tx, days int, counts func(entry) bool) Report {
	now := time.Now().In(u.zone())
	report, topics, people, bots := Report{Zone: u.zone().String()}, tally{}, tally{}, tally{}
	for back := days - 1; back >= 0; back-- {
		day := Row{ID: u.day(time.Date(now.Year(), now.Month(), now.Day()-back, 12, 0, 0, 0, u.zone()))}
		_ = ledger.Each(tx, store.Key(day.ID, ""), func(_ string, e entry) error { // it fails only as this does
			if counts(e) {
				day.add(e.Spend)
				report.Total.add(e.Spend)
				topics.add(e.Topic, e.Title, e.Spend)
				people.add(personKey(e.Person), e.Person.Name, e.Spend)
				bots.add(e.App, u.botName(e.App), e.Spend)
			}
			return nil
		})
		report.Days = append(report.Days, day)
	}
	report.Topics, report.People, report.Bots = topics.largestFirst(), people.largestFirst(), bots.largestFirst()
	return report
}

func (u *usage) botName(app string) string {
	bot, _ := u.Bots.Bot(app)
	return cmp.Or(bot.Name, app)
}

// accountsOf lists the accounts that a bot has used or, for "", that any has.
func (u *usage) accountsOf(tx *store.Tx, app string) []Account {
	now, found := time.Now(), []Account{}
	_ = accounts.Each(tx, "", func(name string, a account) error { // it fails only as this does
		shown := Account{CLI: a.CLI, Seen: a.Seen, Quotas: slices.DeleteFunc(a.Quotas[:], func(q bridge.Quota) bool { return !q.Resets.After(now) })}
		if limit, _, _ := session.Limits.Get(tx, name); limit.Holds(now) {
			shown.LimitedUntil, shown.Quotas = limit.Until, shown.Quotas[:0] // those are from before it
		}
		for _, each := range a.Apps {
			shown.Bots = append(shown.Bots, u.botName(each))
		}
		if app == "" || slices.Contains(a.Apps, app) {
			found = append(found, shown)
		}
		return nil
	})
	return found
}

// Count spells a number of tokens, with commas.
func Count(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Dollars spells a cost. It is empty for none, which is also what a CLI that tells no cost has.
func Dollars(cost float64) string {
	switch {
	case cost == 0:
		return ""
	case cost < 0.01:
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}
