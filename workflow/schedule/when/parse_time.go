package when

import (
	"time"

	"botmux/assets/texts"
)

// A period is a part of the day, which settles what its hours mean.
type period int

const (
	smallHours period = iota + 1
	morning
	midday
	afternoon
	evening
	night
	am
	pm
)

// nightEnds is the first hour that no longer belongs to the night before.
const nightEnds = 6

// hour returns h on the 24-hour clock, from 24 up after the midnight that ends the day.
func (in period) hour(h int) (int, bool) {
	switch in {
	case smallHours, am:
		return h % 12, h <= 12
	case morning:
		return h, h <= 12
	case midday:
		if h == 1 {
			return 13, true
		}
		return h, 11 <= h && h <= 13
	case afternoon, pm:
		return h%12 + 12, 1 <= h && h < 24
	case evening, night:
		switch {
		case h == 12 || h == 24:
			return 24, true
		case h < nightEnds-1 || h < nightEnds && in == night:
			return h + 24, true
		}
		return h%12 + 12, h < 24
	}
	return h, h < 24
}

// timeOfDay is a time as it was typed.
type timeOfDay struct {
	hour, minute int
	period       period
	bare         bool // an hour alone, as in "at 9"
	text         string
}

// resolve returns each time's distance from midnight. A time without a period
// takes that of the one before it, as in 下午2点和4点.
func (p *parser) resolve(times []timeOfDay, inherited period) (offsets []time.Duration) {
	for i, t := range times {
		in := t.period
		if in == 0 && (t.hour <= 12 || i == 0) {
			in = inherited
		}
		hour, ok := in.hour(t.hour)
		if (inherited == evening || inherited == night) && hour < nightEnds {
			hour += 24 // 今晚凌晨2点
		}
		offset := clockTime(hour, t.minute)
		switch {
		case !ok || t.minute > 59:
			p.refuse(BadTime, texts.WhenNoSuchTime.With(t.text))
		case in == 0 && t.bare && 0 < hour && hour <= nightEnds,
			i == 0 && inherited == morning && hour > 12, // 早晚8点
			in != t.period && i > 0 && offset <= offsets[i-1]:
			p.refuse(BadTime, texts.WhenWhichHalf.With(t.text))
		case in == pm && i > 0 && inherited == 0 && offsets[i-1]+day/2 < offset: // 8 and 10pm
			p.refuse(BadTime, texts.WhenWhichHalf.With(times[i-1].text))
		}
		offsets, inherited = append(offsets, offset), in
	}
	return offsets
}

// times reads a list of times of day.
func (p *parser) times() ([]timeOfDay, bool) {
	var english bool
	first, ok := firstOf(p, func() (timeOfDay, bool) {
		english = p.sees("at")
		p.has(at)
		return p.timeOfDay(english)
	})
	if !ok {
		return nil, false
	}
	times := []timeOfDay{first}
	p.repeat(func() bool {
		next, ok := p.furtherTime(english)
		if ok {
			times = append(times, next)
		}
		return ok
	})
	p.touches(filler)
	p.skipRepeated()
	return times, true
}

// furtherTime reads the next time of a list. A prompt may begin with a time too:
// 每天9:00 10点的会议提醒.
func (p *parser) furtherTime(english bool) (timeOfDay, bool) {
	joined := p.has(and)
	listed := joined || p.has(comma)
	glued := !listed && !p.spaced()
	listGoesOn := p.ahead(func() bool { return found(p.number)() && (p.has(and) || p.has(comma)) && found(p.number)() })
	bare := p.has("at") || english && (joined || listed && listGoesOn)
	t, ok := p.timeOfDay(bare)
	apart := p.atBreak() || p.sees(and) || p.sees(filler) || p.sees(repeated)
	switch describes := p.sees(possessive) && !p.sees(filler); {
	case !ok, !joined && (describes || t.hour > 24 || t.minute > 59):
		return t, false
	case joined && !describes, listed && apart, glued && apart:
		return t, true
	case listed, glued, apart:
		p.refuse(BadTime, texts.WhenWhereItEnds.With(t.text))
		return t, true
	}
	return t, false
}

// timeOfDay reads one time. With bare, a number alone is an hour.
func (p *parser) timeOfDay(bare bool) (t timeOfDay, ok bool) {
	start := p.pos
	if t, ok = take(&p.lexer, namedTimes); ok {
		t.text = p.since(start)
		return t, true
	}
	t.period, _ = take(&p.lexer, periods)
	p.has(possessive)
	if t.hour, ok = p.number(); !ok {
		return t, false
	}
	looselySpaced := p.spaced()
	if minute, ok := p.minutesAfterColon(); ok {
		t.minute = minute
		p.try(func() bool { return p.touches("分") && (p.atBreak() || p.sees(openers)) })
	} else if p.has(hourMark) {
		t.minute = p.minutesAfterHourMark(looselySpaced)
	} else {
		t.bare = !p.sharesMark(hourMark)
	}
	oclock := p.has("o'clock|oclock")
	if in, ok := p.periodAfter(t.hour); ok {
		t.period = in
	} else if t.bare && !bare && !oclock {
		return t, false
	}
	p.try(func() bool {
		return !p.sees(notSharp) && (p.touches(sharp) || p.has(sharp) && p.atBreak())
	})
	t.text = p.since(start)
	if t.bare && t.period == 0 && p.ahead(func() bool { n, ok := p.number(); return ok && n < 60 }) {
		p.refuse(BadTime, texts.WhenWhereItEnds.With(p.nextWord()))
	}
	return t, true
}

// minutesAfterColon reads ":30", and ":30:00". Any other number of digits gives a minute that does not exist.
func (p *parser) minutesAfterColon() (int, bool) {
	const invalid = 60
	minute, length := p.digitsAfter(':')
	if length == 0 {
		return 0, false
	}
	var seconds int
	hasSeconds := p.try(func() bool {
		var length int
		seconds, length = p.digitsAfter(':')
		return length == 2 && p.atBreak()
	})
	if length != 2 || hasSeconds && seconds != 0 {
		return invalid, true
	}
	return minute, true
}

// sharesMark reports whether a later number of a list has the mark for all: 9、12、18点 or 1-5号.
func (p *parser) sharesMark(mark class) bool {
	return p.ahead(func() bool {
		p.repeat(func() bool { return (p.has(and) || p.has(comma) || p.has(to)) && found(p.number)() })
		return p.has(mark)
	})
}

// minutesAfterHourMark reads what follows 点. This is where a schedule most
// easily eats its prompt: 9点3个服务, 9点一起开会, 9点30分析日志, 9点 半导体新闻.
func (p *parser) minutesAfterHourMark(looselySpaced bool) (minute int) {
	start, glued := p.pos, !p.spaced()
	if p.try(func() (ok bool) {
		prompt := p.sees(notHalf)
		minute, ok = take(&p.lexer, quarters)
		return ok && !prompt && (glued || looselySpaced || p.atBreak())
	}) {
		return minute
	}
	if p.sees(notNumbers) || !p.try(func() (ok bool) {
		p.has("过")
		from := p.next()
		if minute, ok = p.number(); !ok || isLetter(p.at(from)) || p.sees(hourMark) {
			return false
		}
		isMinute, sure := p.readsAsMinutes(minute, from, glued || looselySpaced)
		if !sure {
			p.refuse(BadTime, texts.WhenWhereItEnds.With(p.since(start)+p.nextWord()))
		}
		return isMinute || !sure
	}) {
		return 0
	}
	return minute
}

// readsAsMinutes judges the number that was just read, from its form and from
// what follows it, and consumes its 分. closeBy means written as a part of the time.
func (p *parser) readsAsMinutes(n, from int, closeBy bool) (isMinute, sure bool) {
	short, numeral := p.pos-from == 1, !isDigit(p.at(from))
	listItem := p.at(p.pos) == '.' || p.at(p.pos) == '、' && short || p.at(p.pos) == ')'
	switch {
	case p.try(func() bool { return p.has("分钟") && closeBy && p.atBreak() }):
		return true, true
	case !p.sees(counters) && !p.sees(notMinute) && p.has("分"):
		return true, closeBy || p.atBreak() || p.since(from) != "十分" // which also means "very"
	case listItem || p.at(p.pos) == ':' && isDigit(p.at(p.pos+1)):
		return false, true
	case p.atBreak() && !p.sees(counters):
		return closeBy, closeBy || n > 59
	case !closeBy, short && p.sees(counters), short && numeral && n != 10:
		return false, true
	}
	return true, !short && !p.sees(counters) && !isLetter(p.at(p.pos))
}

// periodAfter reads "pm" or "in the evening" after a time.
func (p *parser) periodAfter(hour int) (period, bool) {
	if p.sees("in the|at night") {
		return take(&p.lexer, periods)
	}
	from, spaced := p.pos, p.spaced()
	in, ok := take(&p.lexer, meridiems)
	if ok && spaced && (hour > 12 || p.chineseSince(0)) {
		p.refuse(BadTime, texts.WhenWhereItEnds.With(p.since(from))) // PM is also a job title
	}
	return in, ok
}

// skipRepeated consumes the 一次 of 每小时一次.
func (p *parser) skipRepeated() {
	p.try(func() bool { return p.touches(repeated) && (p.atBreak() || p.sees(restricting)) })
}

// nextWord returns a few of the characters that come next, to point at them.
func (p *parser) nextWord() string {
	const most = 12
	ahead := p.lexer
	ahead.pos = p.next()
	for n := 0; n < most && ahead.pos < len(p.folded) && (n == 0 || !ahead.atBreak()); n++ {
		ahead.pos++
	}
	return ahead.since(p.pos)
}
