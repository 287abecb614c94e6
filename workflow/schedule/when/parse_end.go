package when

import "botmux/assets/texts"

// checkEnd refuses a prompt that begins with more of the schedule. Taking
// 每天9点 out of 每天9点，周末除外 would run a task on days that were ruled out.
func (p *parser) checkEnd(rule Rule) {
	p.refuseZone()
	for _, check := range []struct {
		cause  Cause
		goesOn func(Rule) bool
	}{
		{BadTime, p.timeGoesOn},
		{BadTime, p.secondRule},
		{NoSchedule, p.repeatsAgain},
		{NoSchedule, p.limit},
		{NoSchedule, p.qualifier},
	} {
		start, refused := p.pos, p.err != nil
		if !refused && p.try(func() bool { return check.goesOn(rule) }) {
			p.err = refuse(check.cause, texts.WhenUnsupported.With(p.since(start)))
		}
	}
}

func (p *parser) refuseZone() {
	if p.ahead(func() bool {
		p.has("(")
		leads := p.pos == 0
		if !p.has(zones) {
			return p.touches("+") && isDigit(p.at(p.pos))
		}
		return leads || p.atBreak() || !isLetter(p.at(p.pos-1)) || p.touches("+|-") && isDigit(p.at(p.pos))
	}) {
		p.refuse(BadTime, texts.WhenOwnZone.With(p.now.Location()))
	}
}

// timeGoesOn finds 9点到18点, 9点前, 9点差5分, 9点多, 3:00下午, "9.30", "9h30" and "5m2".
func (p *parser) timeGoesOn(Rule) bool {
	_, decimals := p.digitsAfter('.')
	return decimals > 0 ||
		p.try(func() bool { return p.touches("h") && isDigit(p.at(p.pos)) }) ||
		p.try(func() bool { glued := !p.spaced(); _, ok := take(&p.lexer, periods); return glued && ok && p.atBreak() }) ||
		isLetter(p.at(p.pos-1)) && isDigit(p.at(p.pos)) && found(p.number)() ||
		p.try(func() bool { return (p.has(to) || p.has("或|或者|or")) && p.namesTime() }) ||
		p.try(func() bool { return p.has(minus) && found(p.number)() }) ||
		p.try(func() bool { return p.touches("多|内|之内|以内") && p.atBreak() }) ||
		!p.sees(notBefore) && p.touches(roughly)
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

// qualifier finds 隔周, 每小时两次, 每30分钟（9点到18点）and "friday at 9 next week".
func (p *parser) qualifier(rule Rule) bool {
	p.has(comma)
	if p.has("(") && p.try(func() bool { return found(p.times)() && p.has(to) && found(p.times)() }) {
		return rule.Kind != Once
	}
	if rule.Kind == Once && p.has("next week|next month") {
		return true
	}
	return (p.has(qualifying) || rule.Kind != Once && p.count()) && p.atBreak()
}
