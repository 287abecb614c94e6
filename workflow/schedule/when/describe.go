package when

import (
	"fmt"
	"time"

	"botmux/assets/texts"
)

// Describe puts the rule into words that can be typed as a phrase again. A
// cron expression for which there are no such words describes itself.
func (r Rule) Describe(zone *time.Location) texts.Text {
	switch r.Kind {
	case Once:
		return texts.Verbatim(Format(r.At.In(zone)))
	case Interval:
		return texts.WhenEvery.With(describeSpan(r.Minutes))
	default:
		if table, err := parseCron(r.Expr); err == nil {
			if words, ok := table.describe(); ok {
				return words
			}
		}
		return texts.Verbatim(r.Expr)
	}
}

func describeSpan(minutes int) (span texts.Text) {
	for _, part := range []struct {
		count int
		unit  texts.Text
	}{{minutes / 1440, texts.WhenDays}, {minutes % 1440 / 60, texts.WhenHours}, {minutes % 60, texts.WhenMinutes}} {
		if part.count > 0 {
			words := part.unit.With(part.count)
			span = texts.Text{Zh: span.Zh + words.Zh, En: span.En + words.En}
		}
	}
	return span
}

func (c cronTable) describe() (texts.Text, bool) {
	days, ok := c.describeDays()
	if !ok {
		return days, false
	}
	if step, ok := c.describeStep(); ok {
		if c.runsDaily() {
			return step, true
		}
		return texts.WhenStepOn.With(days, step), true
	}
	if c.minutes.size() > 1 || c.hours.size() > 6 {
		return days, false
	}
	return texts.WhenAt.With(days, list(c.hours.members(), func(hour int) texts.Text {
		return texts.Verbatim(fmt.Sprintf("%02d:%02d", hour, c.minutes.lowest()))
	})), true
}

// describeStep covers the tables that run round the clock at an even pace.
func (c cronTable) describeStep() (texts.Text, bool) {
	switch minutes, hours := c.minutes.step(), c.hours.step(); {
	case c.hours == allHours && c.minutes.has(0) && minutes*c.minutes.size() == 60:
		return texts.WhenAligned.With(describeSpan(minutes)), true
	case c.minutes == only(0) && c.hours.has(0) && hours*c.hours.size() == 24:
		return texts.WhenAligned.With(describeSpan(60 * hours)), true
	}
	return texts.Text{}, false
}

func (c cronTable) describeDays() (texts.Text, bool) {
	switch {
	case c.months == allMonths && c.days == allDays:
		return describeWeekdays(c.weekdays), true
	case c.weekdays != allWeekdays || c.days.size() > 6:
		return texts.Text{}, false
	case c.months == allMonths:
		return texts.WhenMonthly.With(list(c.days.members(), describeDay)), true
	case c.months.size() == 1 && c.days.size() == 1 && !c.days.has(lastDay):
		month := time.Month(c.months.lowest())
		return texts.WhenYearly.With(texts.Text{Zh: fmt.Sprint(int(month)), En: month.String()}, c.days.lowest()), true
	}
	return texts.Text{}, false
}

func describeWeekdays(weekdays set) texts.Text {
	switch weekdays {
	case allWeekdays:
		return texts.WhenDaily
	case workdays:
		return texts.WhenWorkdays
	}
	mondayFirst := (weekdays | weekdays<<7) & stepped(1, 7, 1)
	return texts.WhenWeekly.With(list(mondayFirst.members(), func(n int) texts.Text {
		return texts.Text{Zh: string([]rune("日一二三四五六")[n%7]), En: time.Weekday(n % 7).String()}
	}))
}

func describeDay(n int) texts.Text {
	suffix := "th"
	switch n {
	case lastDay:
		return texts.WhenLastDay
	case 1, 21, 31:
		suffix = "st"
	case 2, 22:
		suffix = "nd"
	case 3, 23:
		suffix = "rd"
	}
	return texts.Text{Zh: fmt.Sprintf("%d号", n), En: fmt.Sprint(n, suffix)}
}

func list(items []int, name func(int) texts.Text) texts.Text {
	joined := name(items[0])
	for _, item := range items[1:] {
		joined = texts.WhenList.With(joined, name(item))
	}
	return joined
}
