package when

import (
	"time"

	"botmux/assets/texts"
)

// days is the part of a phrase that says which days: one date, or a pattern
// that either repeats or means its next occurrence.
type days struct {
	date    time.Time // a wall time
	table   cronTable // without hours and minutes
	repeats bool
	period  period // 晚 in 每晚
}

func (p *parser) days() (days, bool) {
	on, ok := firstOf(p, p.everyDay, p.nearDay, p.weekdays, p.monthDays, p.date)
	if ok && on.period == 0 {
		p.try(func() (ok bool) {
			p.has(possessive)
			on.period, ok = take(&p.lexer, periods)
			return ok
		})
	}
	return on, ok
}

func (p *parser) everyDay() (days, bool) {
	on := days{table: anyDay(), repeats: true}
	if p.has("nightly") {
		on.period = night
		return on, true
	}
	// Without a time of day, these are intervals.
	if p.has("每1天|每一天") || p.has("every 1 day|every 1d") && p.sees("at") {
		return on, p.ahead(found(p.times))
	}
	return on, p.has(daily) || p.has(every) && p.seesPeriod()
}

func (p *parser) seesPeriod() bool {
	return p.ahead(func() bool {
		_, ok := take(&p.lexer, periods)
		return ok
	})
}

// nearDay reads 明天, 今晚 and the like.
func (p *parser) nearDay() (days, bool) {
	p.has(on)
	today := dateOf(p.now)
	if p.has("tonight") {
		return days{date: today, period: night}, true
	}
	n, ok := take(&p.lexer, nearDays)
	if !ok {
		n, ok = take(&p.lexer, nearDayParts)
		ok = ok && p.seesPeriod()
	}
	return days{date: today.AddDate(0, 0, n)}, ok
}

// weekdays reads 每周一三五, 工作日, 下周五, "mon-fri" and the like.
func (p *parser) weekdays() (days, bool) {
	start := p.pos
	p.has(on)
	repeats := p.has(every) || p.has(weekly)
	vague := p.sees("next") && !p.sees("next week")
	weeks, pinned := take(&p.lexer, nearSpans)
	afterWeek := p.has(weekWord)
	p.has(possessive)

	list, ok := p.weekdayRange(afterWeek)
	if !ok || repeats && pinned {
		return days{}, false
	}
	last := list
	p.repeat(func() bool {
		more, ok := p.furtherWeekdays(last)
		if ok {
			list, last = weekdayList{list.set | more.set, list.repeats || more.repeats}, more
		}
		return ok
	})
	repeats = p.try(func() bool { return p.has(possessive) && p.has(daily) }) || p.has(daily) || repeats || list.repeats

	on := days{table: anyDay(), repeats: repeats}
	on.table.weekdays = list.set
	if pinned {
		sinceMonday := func(weekday int) int { return (weekday + 6) % 7 }
		ahead := sinceMonday(list.set.lowest()) - sinceMonday(int(p.now.Weekday()))
		on = days{date: dateOf(p.now).AddDate(0, 0, 7*weeks+ahead)}
		// On a Wednesday, "next Friday" is in two days to some and in nine to others.
		ok = !repeats && (!vague || ahead <= 0)
	}
	if !ok || !repeats && list.set.size() > 1 {
		p.refuse(BadDate, texts.WhenWhichDay.With(p.since(start)))
	}
	return on, true
}

type weekdayList struct {
	set     set
	repeats bool // whether or not "every" came before
}

// furtherWeekdays reads the next item of a list. In 每周一三点 the 三 is not one.
func (p *parser) furtherWeekdays(last weekdayList) (weekdayList, bool) {
	start := p.pos
	joined := p.has(and) || p.has("/")
	glued := !joined && !p.has(comma) && !p.spaced()
	if (!joined || isDigit(p.at(p.next()))) && p.seesValidTime() {
		if glued && last.set.size() == 1 && p.ahead(func() bool { return found(p.chineseWeekday)() && p.seesValidTime() }) {
			p.try(found(p.times))
			p.refuse(BadTime, texts.WhenWhichDay.With(p.since(start-1))) // 一二十点
			return weekdayList{}, true
		}
		return weekdayList{}, false
	}
	afresh := p.has(every)
	return p.weekdayRange(!afresh && p.chineseSince(0))
}

func (p *parser) seesValidTime() bool {
	return p.ahead(func() bool {
		t, ok := p.timeOfDay(false)
		return ok && t.hour <= 24
	})
}

// weekdayRange reads a day, a range or a name for several. afterWeek means that 周 was already said.
func (p *parser) weekdayRange(afterWeek bool) (weekdayList, bool) {
	if p.sees(notWorkday) {
		return weekdayList{}, false
	}
	if named, ok := take(&p.lexer, recurringWeekdays); ok {
		return weekdayList{named, true}, true
	}
	if p.has("周末|weekend") || afterWeek && p.has("末") {
		return weekdayList{weekend, false}, true
	}
	first, ok := p.weekday(afterWeek)
	list := weekdayList{set: only(first)}
	list.repeats = ok && p.try(func() bool {
		if !p.has(to) {
			return false
		}
		last, ok := p.weekday(true)
		for n := first; ok && n != last; list.set |= only(n) {
			n = (n + 1) % 7
		}
		return ok
	})
	return list, ok
}

func (p *parser) weekday(afterWeek bool) (int, bool) {
	if n, ok := take(&p.lexer, englishWeekdays); ok {
		return n, true
	}
	if !p.has(weekWord) && !afterWeek {
		return 0, false
	}
	return p.chineseWeekday()
}

func (p *parser) chineseWeekday() (int, bool) {
	if n, ok := take(&p.lexer, chineseWeekdays); ok {
		return n, true
	}
	if p.seesValidTime() {
		return 0, false
	}
	n, length := p.digits()
	return n % 7, length == 1 && 1 <= n && n <= 7
}

// monthDays reads 每月1号和15号, 下个月5号, "on the 1st of every month" and the like.
func (p *parser) monthDays() (days, bool) {
	start := p.pos
	repeats := p.has(monthly)
	months, pinned := 0, false
	if !repeats {
		if months, pinned = take(&p.lexer, nearSpans); pinned && !p.has("月|month") {
			return days{}, false
		}
	}
	introduced := p.has(on) || repeats || pinned
	p.has(possessive)
	list, ok := p.monthDayRange()
	if !ok {
		return days{}, false
	}
	p.repeat(func() bool {
		if !p.has(and) && !p.has(comma) && p.spaced() || p.seesValidTime() {
			return false
		}
		more, ok := p.monthDayRange()
		list |= more
		return ok
	})
	repeats = p.has(ofMonth) || repeats
	p.has("of the month")
	if !repeats && (p.sees("of") || p.seesMonth() || !introduced && !p.chineseSince(start)) {
		return days{}, false
	}

	on := days{table: anyDay(), repeats: repeats}
	on.table.days = list
	switch {
	case !repeats && list.size() > 1:
		p.refuse(BadDate, texts.WhenWhichDay.With(p.since(start)))
	case pinned:
		month := time.Date(p.now.Year(), p.now.Month()+time.Month(months), 1, 0, 0, 0, 0, time.UTC)
		if list.has(lastDay) {
			return days{date: month.AddDate(0, 1, -1)}, true
		}
		return days{date: p.checkedDate(start, month.Year(), int(month.Month()), list.lowest())}, true
	}
	return on, true
}

func (p *parser) seesMonth() bool {
	return p.ahead(func() bool {
		_, ok := take(&p.lexer, englishMonths)
		return ok
	})
}

func (p *parser) monthDayRange() (set, bool) {
	start := p.pos
	first, ok := p.monthDay()
	if !ok {
		return 0, false
	}
	last, ok := firstOf(p, func() (int, bool) {
		if !p.has(to) {
			return 0, false
		}
		return p.monthDay()
	})
	if !ok {
		last = first
	}
	if first < 1 || last < first || last > lastDay {
		p.refuse(BadDate, texts.WhenNoSuchDate.With(p.since(start)))
		return only(1), true
	}
	return stepped(first, last, 1), true
}

// monthDay returns 1 to 31, lastDay, or 0 for a day that no month has.
func (p *parser) monthDay() (int, bool) {
	p.has("the")
	if p.has(monthEnd) {
		return lastDay, true
	}
	if p.has("第一天|第1天|first|first day") {
		return 1, !p.ahead(found(p.weekdays)) // the first Monday
	}
	n, ok := p.number()
	marked := p.has(dayMark) || p.sharesMark(dayMark)
	if n > 31 {
		n = 0
	}
	return n, ok && marked
}

// date reads a day of the year: 3月15日, 2027-05-01, "March 15th", 每年1月1日.
func (p *parser) date() (days, bool) {
	start := p.pos
	repeats := p.has(yearly) || p.has("every")
	p.has(on)
	p.has(possessive)
	date, ok := firstOf(p, p.numericDate, p.chineseDate, p.englishDate)
	switch {
	case !ok || repeats && date.year != 0:
		return days{}, false
	case date.year != 0:
		return days{date: p.checkedDate(start, date.year, date.month, date.day)}, true
	}
	checked := p.checkedDate(start, leapYear, date.month, date.day)
	on := days{table: anyDay(), repeats: repeats}
	on.table.months, on.table.days = only(int(checked.Month())), only(checked.Day())
	return on, true
}

// typedDate is a date before it is checked. Its year may be 0.
type typedDate struct{ year, month, day int }

func (p *parser) numericDate() (typedDate, bool) {
	year, length := p.digits()
	mark := p.at(p.pos)
	if length != 4 || year == 0 || mark != '-' && mark != '/' && mark != '.' {
		return typedDate{}, false
	}
	month, _ := p.digitsAfter(mark)
	day, length := p.digitsAfter(mark)
	return typedDate{year, month, day}, length > 0
}

func (p *parser) chineseDate() (date typedDate, ok bool) {
	if years, ok := take(&p.lexer, nearYears); ok {
		date.year = p.now.Year() + years
	} else if !p.try(func() bool { date.year, ok = p.year(); return ok && p.has("年") }) {
		date.year = 0
	}
	if date.month, ok = p.number(); !ok || !p.has("月") {
		return date, false
	}
	date.day, ok = p.number()
	return date, ok && (p.has(dayMark) || p.spaced() && !p.sees(hourMark) || p.seesPeriod())
}

func (p *parser) englishDate() (date typedDate, ok bool) {
	dayOfMonth := func() bool {
		p.has("the")
		day, length := p.digits()
		date.day = day
		p.touches(dayMark)
		return length > 0 && p.at(p.pos) != ':'
	}
	dayFirst := p.try(dayOfMonth)
	p.has("of")
	if date.month, ok = take(&p.lexer, englishMonths); !ok || !dayFirst && !dayOfMonth() {
		return date, false
	}
	p.try(func() bool {
		p.has(comma)
		date.year, ok = p.year()
		return ok
	})
	return date, true
}

func (p *parser) year() (int, bool) {
	if year, length := p.digits(); length == 4 && year > 0 {
		return year, true
	}
	return 0, false
}

func (p *parser) checkedDate(start, year, month, day int) time.Time {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day || int(date.Month()) != month {
		p.refuse(BadDate, texts.WhenNoSuchDate.With(p.since(start)))
	}
	return date
}
