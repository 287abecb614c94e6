package when

import (
	"slices"
	"strings"
	"unicode"

	"botmux/assets/texts"
)

// checkEnd refuses a prompt that begins with more of the schedule. Taking
// 每天9点 out of 每天9点，周末除外 would run a task on days that were ruled out.
func (p *parser) checkEnd(rule Rule) {
	p.refuseZone()
	for _, check := range []struct {
		cause  Cause
		goesOn func(Rule) bool
	}{
		{BadTime, p.timeGoesOn},
		{BadTime, p.digitsGoOn},
		{BadTime, p.secondRule},
		{NoSchedule, p.repeatsAgain},
		{NoSchedule, p.saysHowOften},
		{NoSchedule, p.limit},
		{NoSchedule, p.qualifier},
		{NoSchedule, p.aside},
		{NoSchedule, p.somewhere},
	} {
		start, refused := p.pos, p.err != nil
		if !refused && p.try(func() bool { return check.goesOn(rule) }) {
			p.err = refuse(check.cause, texts.WhenUnsupported.With(p.since(start)))
		}
	}
}

// refuseZone refuses a zone before or after the rule.
func (p *parser) refuseZone() {
	start := p.pos
	if p.err == nil && p.try(func() bool {
		p.has(comma)
		p.has("(")
		p.has(inZone)
		return p.try(func() bool { return p.zone(start == 0) }) || p.try(p.place) || start > 0 && !p.sees(holidays+"|"+openers) && p.someonesTime()
	}) {
		p.refuse(BadTime, texts.WhenOwnZone.With(p.since(start), p.now.Location()))
	}
}

// zone finds UTC, 东八区, Europe/ and "+9".
func (p *parser) zone(leads bool) bool {
	offset := func() bool { return isDigit(p.at(p.pos)) && found(p.number)() }
	if !p.has(zones) {
		return p.has("+") && offset()
	}
	return leads || p.atBreak() || p.sees(". ") || !isLetter(p.at(p.pos-1)) || p.has(zoneWord) || p.touches("+|-") && offset()
}

// place finds 纽约时间, and a place that stands alone.
func (p *parser) place() bool { return p.has(places) && (p.has(zoneWord) || p.atBreak()) }

// someonesTime finds the zone of a place that is in no list: 里斯本时间, "Lisbon time".
func (p *parser) someonesTime() bool {
	const longestName = 4
	start := p.next()
	p.pos = start
	for p.pos < min(start+longestName, len(p.source)) && unicode.Is(unicode.Han, p.at(p.pos)) && !p.sees(zoneWord) {
		p.pos++
	}
	if p.pos > start {
		return p.touches(zoneWord) && p.atBreak() && p.next() < len(p.source)
	}
	for !p.sees(zoneWord) && isLetter(p.at(p.next())) && unicode.IsUpper(p.source[p.next()]) {
		p.word()
	}
	return p.pos > start && p.has(zoneWord)
}

// timeGoesOn finds 9点到18点, 9点前, 9点差5分, 9点多, 3:00下午 and 9点的会.
func (p *parser) timeGoesOn(Rule) bool {
	return p.try(func() bool { glued := !p.spaced(); _, ok := take(&p.lexer, periods); return glued && ok && p.atBreak() }) ||
		p.try(func() bool { return (p.has(to) || p.has("或|或者|or|/|;|+")) && p.namesTime() }) ||
		p.try(func() bool { return p.has(minus) && found(p.number)() }) ||
		p.try(func() bool { return p.touches(thereabouts) && p.atBreak() }) ||
		p.try(func() bool { return p.has("提前|延后|推迟") && found(p.span)() }) ||
		p.touches(possessive) && p.word() ||
		!p.sees(notBefore) && p.touches(roughly)
}

// digitsGoOn finds "9.30", "9h30", "9ish", "9: 30" and "5m2".
func (p *parser) digitsGoOn(Rule) bool {
	last, next := p.at(p.pos-1), p.at(p.pos)
	if _, decimals := p.digitsAfter('.'); decimals > 0 || isLetter(last) && isDigit(next) && p.word() {
		return true
	}
	if !isDigit(last) {
		return false
	}
	if isLetter(next) {
		return (!p.chineseSince(0) || p.sees("h|z")) && p.word()
	}
	if slices.Contains(p.folded[:p.pos], ':') || !p.has(":|,") {
		return false
	}
	_, length := p.digits()
	return 0 < length && length <= 2 && p.atBreak() && !p.sees(counters)
}

// namesTime is true of a time that does not merely describe something, as in 到10点的会议.
func (p *parser) namesTime() bool {
	t, ok := p.timeOfDay(true)
	return ok && !p.sees(possessive) && (!t.bare || p.atBreak() && !p.sees(counters))
}

// secondRule finds 周一9点和周五18点, and 5分钟后和10分钟后.
func (p *parser) secondRule(Rule) bool {
	joined := p.has(and)
	listed := joined || p.has(comma)
	if !listed && p.spaced() {
		return false
	}
	if joined && p.try(func() bool { return found(p.span)() && p.has(later) }) {
		return !p.sees(possessive)
	}
	return found(p.days)() && found(p.times)() && !p.sees(possessive) && (joined || !listed || p.atBreak())
}

// repeatsAgain finds days or a step that came too late: 9点每天, 每天9点 工作日, 明天9点起每小时.
func (p *parser) repeatsAgain(rule Rule) bool {
	onlyTime := p.ahead(func() bool { p.pos = 0; return found(p.times)() })
	p.has(comma)
	p.has("(")
	starts := p.has("开始|起|then|and then")
	if !starts && (p.sees(adjectives) || p.sees(hourly)) {
		return false
	}
	steps := p.try(found(p.step))
	repeats := steps || p.try(func() bool {
		on, ok := p.days()
		return ok && on.repeats
	})
	// Run on into the prompt, it may be a name: 明天9点 每日站会, 每天9点 每小时请求量统计.
	runsOnInDoubt := rule.Kind == Once && p.chineseSince(0) && (steps || starts || onlyTime)
	return repeats && !p.sees(possessive) && (p.atBreak() || runsOnInDoubt)
}

// saysHowOften finds a word of repetition that the rule did not take in: "friday at 9 weekly", 15号9点 每月.
// After a day that comes round again, it may always mean that day, even from the end of the line.
// Anywhere else it may begin a name: "tomorrow at 9 daily standup", 明天9点 每日站会.
func (p *parser) saysHowOften(rule Rule) bool {
	comesRound := rule.Kind == Once && p.ahead(p.namedRecurringDay)
	chinese := p.chineseSince(0)
	p.has(punctuation)
	p.has(leadIns)
	start := p.pos
	if p.howOften() {
		if p.chineseSince(start) {
			return !p.sees(possessive) && (comesRound || p.atBreak())
		}
		return comesRound || !chinese && !p.sees(routines)
	}
	for comesRound && p.word() {
		if p.try(func() bool { return p.howOften() && strings.Trim(string(p.folded[p.pos:]), " .!)。") == "" }) {
			return true
		}
	}
	return false
}

func (p *parser) howOften() bool {
	if p.has(frequencies) || p.try(func() bool { return p.has("once|twice") && p.has("a|per|every") && p.has(cycles) }) {
		p.has(repeated + "|重复|循环|执行")
		return true
	}
	return p.try(func() bool {
		if !p.has(every + "|" + everyOther + "|per") {
			return false
		}
		p.has("other")
		p.try(found(p.number))
		p.has("个")
		if !p.has(cycles) {
			return false
		}
		p.has(repeated + "|重复|循环|执行")
		return true
	})
}

// namedRecurringDay reports whether the rule that was read names a weekday or a date, unlike "tomorrow" and "in 2h".
func (p *parser) namedRecurringDay() bool {
	end := p.pos
	for p.pos = 0; p.pos < end; p.word() {
		if _, near := take(&p.lexer, nearDays); near || p.sees("tonight|今|明|this morning|this afternoon|this evening|"+later) {
			return false
		}
	}
	p.pos = 0
	return !p.ahead(found(p.delay))
}

// limit finds exceptions, beginnings and ends: 除了周末, 周末除外, "until Friday", "for 3 days".
func (p *parser) limit(rule Rule) bool {
	if rule.Kind == Once {
		return false
	}
	p.has(comma)
	p.has("(")
	before, firm, bare := p.sees(limiting), p.sees(restricting), p.sees("from|between|until|till")
	p.has(limiting)
	days := p.has(holidays) || p.try(found(p.days))
	if !days && !p.try(p.count) &&
		!p.try(func() bool { return before && found(p.span)() }) &&
		!p.try(func() bool { _, ok := p.timeOfDay(bare); return ok }) {
		return false
	}
	return p.try(func() bool { return p.has(limited) && (before || p.atBreak()) }) ||
		before && p.atBreak() || firm && !p.sees(possessive) || days && p.has(negations)
}

func (p *parser) count() bool { return found(p.number)() && p.has("次|times") }

// qualifier finds 隔周, 每小时两次, 每30分钟（9点到18点）and "March 15 at 9 2028".
func (p *parser) qualifier(rule Rule) bool {
	p.has(comma)
	if p.has("(") && p.try(func() bool { return found(p.times)() && p.has(to) && found(p.times)() }) {
		return rule.Kind != Once
	}
	if p.try(func() bool { year, _ := p.year(); return p.now.Year() <= year && year <= p.now.Year()+10 }) {
		return p.atBreak() && !p.chineseSince(0)
	}
	return (p.has(qualifying) || rule.Kind != Once && p.count()) && p.atBreak()
}

// aside finds an opening that is made of words about time and nothing else: 本周内, 遇周末顺延, "for the next
// two weeks". English has a break after every word, so there it must also begin with a word that links.
func (p *parser) aside(Rule) bool {
	p.has(comma)
	p.has("(")
	start, linked := p.pos, p.sees(linking)
	if p.has(binding) {
		return p.word()
	}
	for dated := false; !dated || !p.atBreak(); {
		switch {
		case dated && linked && p.has("开始|起|为止"):
			return !p.sees(possessive)
		case p.try(p.timeWord):
			dated = true
		case !p.has(linking+"|"+padding) && !p.try(found(p.number)):
			return false
		}
	}
	return linked || p.chineseSince(start) && !p.sees(possessive)
}

func (p *parser) timeWord() bool {
	if p.try(found(p.days)) || p.try(found(p.times)) || p.has(timeWords) {
		return true
	}
	if _, ok := take(&p.lexer, englishMonths); ok {
		return true
	}
	if _, ok := take(&p.lexer, periods); ok {
		return true
	}
	_, month := p.digits()
	_, day := p.digitsAfter('/')
	return month > 0 && day > 0
}

// somewhere finds "in" and a bare name, which may be a place with a clock of its own.
func (p *parser) somewhere(rule Rule) bool {
	return rule.Kind != Interval && p.has("in") && p.spaced() && isLetter(p.at(p.next())) && !p.sees(determiners) && p.word() && p.atBreak()
}
