package when

import (
	"math"
	"time"

	"botmux/assets/texts"
)

// span is a length of time as it was typed.
type span struct {
	minutes float64
	unit    time.Duration // of its last term
	uneven  bool          // counts months or years
	text    string
}

// span reads 1小时20分钟, 一个半小时, "1h30m", "half an hour" and the like.
func (p *parser) span() (s span, ok bool) {
	start := p.pos
	if s, ok = firstOf(p, p.term); !ok {
		return s, false
	}
	p.repeat(func() bool {
		glued := !p.spaced()
		p.has("and|零|又")
		if p.sees("a|an") {
			return false
		}
		more, ok := p.term()
		// A prompt may begin with a span too: 每2小时 5分钟站会, "2h 5 minutes of rest".
		if !ok || more.unit >= s.unit || !glued && (!p.atBreak() && !p.sees(later) || p.sees("of")) {
			return false
		}
		s = span{minutes: s.minutes + more.minutes, unit: more.unit, uneven: s.uneven}
		return true
	})
	s.text = p.since(start)
	if s.unit == time.Hour && p.ahead(p.bareMinutes) {
		p.refuse(BadTime, texts.WhenWhereItEnds.With(p.nextWord()))
	}
	return s, true
}

// bareMinutes finds the 30 of "1 hour 30".
func (p *parser) bareMinutes() bool {
	n, length := p.digits()
	_, counted := take(&p.lexer, units)
	return length == 2 && n < 60 && !counted && p.spaced() && !p.sees(counters)
}

func (p *parser) term() (span, bool) {
	amount, ok := p.amount()
	p.has("个")
	if ok && p.has("半|and a half") {
		amount += 0.5
	}
	if !ok || p.sees(notMinute) {
		return span{}, false
	}
	unit, ok := take(&p.lexer, units)
	if p.has("and a half") || p.try(func() bool { return p.touches("半") && (p.atBreak() || p.sees(later)) }) {
		amount += 0.5
	}
	return span{minutes: amount * unit.Minutes(), unit: unit, uneven: unit == unevenUnit}, ok
}

func (p *parser) amount() (float64, bool) {
	switch {
	case p.has("半|half|half a|half an|a half"):
		return 0.5, true
	case p.has("a|an"):
		return 1, true
	}
	whole, ok := p.number()
	fraction, length := p.digitsAfter('.')
	return float64(whole) + float64(fraction)/math.Pow10(length), ok && length < 9
}

// length checks a span.
func (p *parser) length(s span) time.Duration {
	minutes := math.Round(s.minutes)
	switch {
	case s.uneven:
		p.refuse(BadInterval, texts.WhenSpanUnit.With(s.text))
	case minutes < 1 || minutes > maxSpan.Minutes() || math.Abs(s.minutes-minutes) > 1e-6:
		p.refuse(BadInterval, texts.WhenSpanRange)
	default:
		return time.Duration(minutes) * time.Minute
	}
	return time.Minute
}

// delay reads a one-off that counts from now: 30分钟后, "in 2 hours", "45m", 3天后下午3点.
func (p *parser) delay() (Rule, bool) {
	marked := p.has(within)
	inDigits := isDigit(p.at(p.next()))
	s, ok := p.span()
	if marked = ok && p.has(later) || marked; !ok || !marked && (!inDigits || p.chineseSince(0)) {
		return Rule{}, false
	}
	length := p.length(s)
	if length%day == 0 && s.unit >= day {
		marked = marked || p.sees("at")
		if times, ok := firstOf(p, p.timesAfterDelay); ok {
			if !marked && len(times) > 0 { // "1d 10:00 meeting notes"
				p.refuse(BadTime, texts.WhenWhereItEnds.With(times[0].text))
			}
			return p.combine(days{date: dateOf(p.now).Add(length)}, times), true
		}
	}
	return Rule{Kind: Once, At: p.now.Truncate(time.Second).Add(length)}, true
}

func (p *parser) timesAfterDelay() ([]timeOfDay, bool) {
	if times, ok := p.times(); ok {
		return times, !p.sees(possessive)
	}
	glued := !p.spaced()
	p.has(possessive)
	if p.sees("早|晚|夜") && !p.sees("早上|晚上|夜里") {
		return nil, false // 早报, 晚餐
	}
	if _, ok := take(&p.lexer, periods); ok && p.chineseSince(0) && (glued || p.atBreak()) {
		p.refuse(NoTime, texts.WhenNoTime.With(p.since(0)))
		return nil, true
	}
	return nil, false
}

// step is how often a rule repeats.
type step struct {
	length  time.Duration
	minute  int  // past the hour
	aligned bool // to the clock, where its length allows
}

// pace reads a rule that repeats at a step, perhaps only on some days or in some hours.
func (p *parser) pace() (Rule, bool) {
	on, hasDays := p.days()
	p.has(comma)
	hours, hasHours := firstOf(p, func() (window, bool) { return p.window(on.period) })
	p.has(comma)
	each, ok := firstOf(p, p.step)
	if !ok {
		return Rule{}, false
	}
	for range 2 {
		if !hasDays && !p.sees(adjectives) {
			on, hasDays = firstOf(p, func() (days, bool) {
				on, ok := p.daysAfter()
				return on, ok && on.repeats
			})
		}
		if !hasHours {
			hours, hasHours = firstOf(p, func() (window, bool) {
				hours, ok := p.window(0)
				return hours, ok && p.atBreak()
			})
		}
	}
	p.refuseAnchor(each)

	table, fits := each.table()
	switch {
	case !hasDays && !hasHours && each.aligned && fits:
		return Rule{Kind: Cron, Expr: table.String()}, true
	case !hasDays && !hasHours:
		return Rule{Kind: Interval, Minutes: int(each.length / time.Minute)}, true
	case hasDays && (!on.repeats || on.period != 0 && !hasHours) || !fits && !hasHours:
		p.refuse(BadInterval, texts.WhenIntervalTime)
	case hasHours:
		table.hours = p.hoursOf(hours, each, fits)
	}
	if hasDays {
		table.days, table.months, table.weekdays = on.table.days, on.table.months, on.table.weekdays
	}
	return Rule{Kind: Cron, Expr: table.String()}, true
}

// table returns the step as a cron table, and whether that keeps an even pace round the clock.
func (s step) table() (cronTable, bool) {
	table := anyDay()
	if s.length < time.Hour {
		table.minutes, table.hours = stepped(0, 59, int(s.length/time.Minute)), allHours
		return table, time.Hour%s.length == 0
	}
	table.minutes, table.hours = only(s.minute), stepped(0, 23, int(s.length/time.Hour))
	return table, s.length%time.Hour == 0 && s.length < day && day%s.length == 0
}

func (p *parser) step() (step, bool) {
	if p.has(hourly) {
		return step{length: time.Hour, aligned: true}, true
	}
	start := p.pos
	skips := p.has(everyOther)
	if !skips && !p.has(everyStep) {
		return step{}, false
	}
	chinese := p.chineseSince(start)
	s, counted := p.span()
	if !counted {
		unit, ok := take(&p.lexer, units)
		if !ok || unit > time.Hour {
			return step{}, false
		}
		s = span{minutes: unit.Minutes(), unit: unit}
	}
	if skips && s.unit == week { // 每隔一周 is every other week to most
		p.refuse(BadInterval, texts.WhenSpanUnit.With(p.since(start)))
	}
	each := step{length: p.length(s)}
	// 每60分钟 and 每120分钟 count from now, like any number of minutes that does not divide an hour.
	each.aligned = chinese && (each.length < time.Hour || s.unit == time.Hour)
	if !counted && s.unit == time.Hour {
		each.minute = p.minutePastTheHour()
	}
	if p.try(func() bool { return p.touches(aligned) || p.has(aligned) && p.atBreak() }) {
		each.aligned = true
		if _, fits := each.table(); !fits {
			p.refuse(BadInterval, texts.WhenWindow)
		}
	}
	p.skipRepeated()
	return each, true
}

// minutePastTheHour reads what follows 每小时 in 每小时的15分, 每小时第15分钟 and 每小时半点.
func (p *parser) minutePastTheHour() int {
	minute, _ := firstOf(p, func() (int, bool) {
		start, glued := p.pos, !p.spaced()
		ordinal := p.has("的|第|的第")
		if p.has("半点") {
			return 30, true
		}
		n, ok := p.number()
		switch {
		case !ok || p.sees(notMinute):
			return 0, false
		case p.has("分钟"):
			if !ordinal && p.atBreak() {
				p.refuse(BadTime, texts.WhenWhereItEnds.With(p.since(start)))
			} else if !ordinal {
				return 0, false
			}
		case !p.has("分") || !glued && !ordinal && !p.atBreak():
			return 0, false
		}
		if n > 59 {
			p.refuse(BadTime, texts.WhenNoSuchTime.With(p.since(0)))
		}
		return n % 60, true
	})
	return minute
}

// refuseAnchor refuses a day or time after a step, which cannot honour it: 每3天9点, 每两周一.
func (p *parser) refuseAnchor(each step) {
	namesDay := each.length%week == 0 && p.ahead(func() bool {
		return !p.spaced() && found(p.chineseWeekday)() || p.has(possessive) || found(p.days)()
	})
	namesTime := p.ahead(func() bool {
		p.has(comma)
		if p.has("at") {
			return p.has(":") || found(p.number)() || found(p.times)()
		}
		if each.length >= day && p.has("凌晨|早上|上午|中午|下午|晚上") {
			return !p.sees(possessive)
		}
		glued := !p.spaced()
		return found(p.times)() && !p.sees(possessive) && (glued || each.length >= day || p.atBreak() || p.sees(limited) || p.sees(to))
	})
	if namesDay || namesTime {
		p.refuse(BadInterval, texts.WhenIntervalTime)
	}
}

// window is a range of times of day.
type window struct{ from, until time.Duration }

// window reads 9点到18点, "from 9 to 17" and "between 9am and 5pm".
func (p *parser) window(in period) (window, bool) {
	english := p.sees("from|between")
	p.has("从|在|的|from|between")
	from, ok := p.timeOfDay(english)
	if !ok || !p.has(to) && (!english || !p.has("and")) {
		return window{}, false
	}
	until, ok := p.timeOfDay(english)
	p.has("之间|期间|间")
	offsets := p.resolve([]timeOfDay{from, until}, in)
	return window{offsets[0], offsets[1]}, ok
}

// hoursOf returns the hours in which a step runs. A step of hours may run at the
// window's end; a shorter one stops before it, since cron cannot end an hour early.
func (p *parser) hoursOf(w window, each step, fits bool) set {
	from, until := int(w.from/time.Hour), int(w.until/time.Hour)
	wholeHours := each.length%time.Hour == 0 && each.length < day
	switch {
	case w.from%time.Hour != 0 || w.until%time.Hour != 0 || until <= from || until > 24 || !fits && !wholeHours:
		p.refuse(BadInterval, texts.WhenWindow)
		return allHours
	case !wholeHours || each.minute > 0:
		return stepped(from, until-1, 1)
	}
	return stepped(from, min(until, 23), int(each.length/time.Hour))
}
