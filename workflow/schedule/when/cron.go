package when

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/assets/texts"
)

// cronTable is a parsed cron expression, which phrases are also built into and described from.
// gocron's parser would not do: it keeps its fields to itself, lacks "L" and 7 for
// Sunday, refuses in English only, and drops or doubles a run when the clocks change.
type cronTable struct{ minutes, hours, days, months, weekdays set }

const (
	lastDay  = 32   // in a set of days of the month
	leapYear = 2000 // has every date

	allHours    set = 1<<24 - 1
	allDays     set = 1<<32 - 2
	allMonths   set = 1<<13 - 2
	allWeekdays set = 1<<7 - 1
	workdays    set = 0b0111110
	weekend         = allWeekdays &^ workdays

	// cronHorizon spans the longest wait for a 29 February.
	cronHorizon = 8*366 + 1
)

type cronField struct {
	label     texts.Text
	low, high int
	names     string // for the values from low
}

func parseCron(expr string) (table cronTable, err error) {
	parts := strings.Fields(expr)
	if len(parts) != 5 {
		return table, refuse(BadCron, texts.WhenCronFields)
	}
	fields := [...]cronField{
		{texts.WhenCronMinute, 0, 59, ""},
		{texts.WhenCronHour, 0, 23, ""},
		{texts.WhenCronDay, 1, 31, ""},
		{texts.WhenCronMonth, 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
		{texts.WhenCronWeekday, 0, 7, "sun mon tue wed thu fri sat"},
	}
	for i, values := range [...]*set{&table.minutes, &table.hours, &table.days, &table.months, &table.weekdays} {
		field := fields[i]
		for item := range strings.SplitSeq(strings.ToLower(parts[i]), ",") {
			more := field.parse(item)
			if item == "l" && values == &table.days {
				more = only(lastDay)
			}
			if more == 0 {
				return table, refuse(BadCron, texts.WhenCronValue.With(parts[i], field.label, field.low, field.high))
			}
			*values |= more
		}
	}
	table.weekdays = (table.weekdays | table.weekdays>>7) & allWeekdays
	return table, nil
}

// parse returns the values of one item of a list, and none if it is malformed.
func (f cronField) parse(item string) set {
	span, stepText, hasStep := strings.Cut(item, "/")
	step := 1
	if hasStep {
		if step = natural(stepText); step < 1 || step > f.high {
			return 0
		}
	}
	if span == "*" || span == "?" {
		return stepped(f.low, f.high, step)
	}
	from, to, isRange := strings.Cut(span, "-")
	low := f.value(from)
	high := low
	switch {
	case isRange && f.high == 7 && low > 0 && f.value(to) == 0: // FRI-SUN
		high = 7
	case isRange:
		high = f.value(to)
	case hasStep:
		high = f.high
	}
	if low < f.low || high > f.high {
		return 0
	}
	return stepped(low, high, step)
}

func (f cronField) value(text string) int {
	if i := slices.Index(strings.Fields(f.names), text); i >= 0 {
		return f.low + i
	}
	return natural(text)
}

// natural returns the number that digits spell, or -1.
func natural(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return -1
	}
	return int(n)
}

// next returns the first run after a time, or the zero time. A time of day that
// daylight saving skips runs when the clocks change, and one that it repeats
// runs once, unless the table runs in every hour anyway.
func (c cronTable) next(after time.Time) (next time.Time) {
	date := dateOf(after)
	for range cronHorizon {
		if c.runsOn(date) {
			if next = c.firstOn(date, after); !next.IsZero() {
				break
			}
		}
		date = date.Add(day)
	}
	return next
}

func (c cronTable) firstOn(date, after time.Time) (best time.Time) {
	consider := func(at time.Time) {
		if at.After(after) && (best.IsZero() || at.Before(best)) {
			best = at
		}
	}
	minutes := c.minutes.members()
	for _, hour := range c.hours.members() {
		for _, minute := range minutes {
			first, last := instants(date.Add(clockTime(hour, minute)), after.Location())
			consider(first)
			if c.hours == allHours {
				consider(last)
			}
			if first.After(after) {
				return best
			}
		}
	}
	return best
}

func (c cronTable) runsOn(date time.Time) bool {
	if !c.months.has(int(date.Month())) {
		return false
	}
	byDay := c.days.has(date.Day()) || c.days.has(lastDay) && date.Add(day).Day() == 1
	byWeekday := c.weekdays.has(int(date.Weekday()))
	if c.days == allDays || c.weekdays == allWeekdays {
		return byDay && byWeekday
	}
	return byDay || byWeekday
}

func anyDay() cronTable { return cronTable{days: allDays, months: allMonths, weekdays: allWeekdays} }

func (c cronTable) runsDaily() bool {
	return c.days == allDays && c.months == allMonths && c.weekdays == allWeekdays
}

// moveToNextDay makes the table run a day later, and reports whether cron can say that.
func (c *cronTable) moveToNextDay() bool {
	switch {
	case c.days == allDays:
		c.weekdays = (c.weekdays<<1 | c.weekdays>>6) & allWeekdays
		return true
	case c.months != allMonths:
		date := time.Date(leapYear, time.Month(c.months.lowest()), c.days.lowest(), 0, 0, 0, 0, time.UTC)
		next := date.Add(day)
		c.months, c.days = only(int(next.Month())), only(next.Day())
		return date.Month() != time.February || date.Day() < 28
	}
	late := c.days & stepped(28, 31, 1)
	c.days = (c.days<<1 | c.days>>(lastDay-1)) & allDays
	return late == 0
}

func (c cronTable) String() string {
	field := func(values set, low, high int) string {
		switch step := values.step(); {
		case values == stepped(low, high, 1):
			return "*"
		case low == 0 && high > 6 && step*values.size() == high+1 && values.has(0):
			return fmt.Sprintf("*/%d", step)
		case values.has(lastDay) && high == 31:
			return strings.TrimPrefix((values&^only(lastDay)).String()+",L", ",")
		}
		return values.String()
	}
	return strings.Join([]string{
		field(c.minutes, 0, 59), field(c.hours, 0, 23), field(c.days, 1, 31), field(c.months, 1, 12), field(c.weekdays, 0, 6),
	}, " ")
}

func clockTime(hour, minute int) time.Duration {
	return time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute
}
