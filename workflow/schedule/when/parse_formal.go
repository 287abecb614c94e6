package when

import (
	"strings"
	"time"

	"botmux/assets/texts"
)

// cron reads five cron fields.
func (p *parser) cron() (Rule, bool) {
	var fields []string
	for len(fields) < 5 && (len(fields) == 0 || p.spaced()) {
		fields = append(fields, p.cronField())
	}
	numeric := func(i int) bool {
		return i < len(fields) && fields[i] != "" && strings.Trim(fields[i], "0123456789*?/,-") == ""
	}
	isDate := strings.Count(fields[0], "-") > 1 && !strings.Contains(fields[0], ",") || strings.Count(fields[0], "/") > 1
	if !numeric(0) || isDate || !strings.Contains(fields[0], "*") && (!numeric(1) || len(fields) < 3) {
		return Rule{}, false
	}

	// With seconds in front, five fields and a prompt would still parse, as quite another rule.
	if len(fields) == 5 && p.spaced() && p.ahead(func() bool {
		sixth := p.cronField()
		_, err := parseCron(strings.Join(fields[1:], " ") + " " + sixth)
		_, allowed := parseCron("* * * * " + sixth)
		return p.atBreak() && (err == nil && fields[2] != "*" || allowed == nil && strings.ContainsAny(sixth, "*?-/"))
	}) {
		p.refuse(BadCron, texts.WhenCronFields)
	}
	return Rule{Kind: Cron, Expr: strings.ToUpper(strings.Join(fields, " "))}, true
}

func (p *parser) cronField() string {
	start := p.next()
	end := start
	for r := p.at(end); isDigit(r) || isLetter(r) || strings.ContainsRune("*?/,-#", r); r = p.at(end) {
		if p.source[end] == '，' && !isDigit(p.at(end+1)) || r == ',' && p.at(end-1) == '*' {
			break
		}
		end++
	}
	if end > start && p.at(end-1) == ',' {
		end--
	}
	p.pos = end
	return string(p.folded[start:end])
}

// timestamp reads an ISO time that has a T, seconds or an offset. Any other is a date and a time of day.
func (p *parser) timestamp() (Rule, bool) {
	date, ok := p.numericDate()
	if !ok {
		return Rule{}, false
	}
	wall := p.checkedDate(0, date.year, date.month, date.day)
	start, formal := p.pos, p.at(p.pos) == 't'
	if formal {
		p.pos++
	}
	hour, _ := p.digits()
	minute, length := p.digitsAfter(':')
	second, hasSeconds := p.digitsAfter(':')
	if hasSeconds > 0 {
		p.digitsAfter('.')
	}
	offset, hasOffset := p.utcOffset()
	_, meridiem := take(&p.lexer, meridiems)
	if !formal && (length == 0 || meridiem || hasSeconds == 0 && !hasOffset) {
		return Rule{}, false
	}
	if length != 2 || meridiem || hour > 23 || minute > 59 || second > 59 || offset.Abs() > 14*time.Hour {
		p.refuse(BadTime, texts.WhenNoSuchTime.With(p.since(start)))
	}
	if !formal && hasSeconds == 0 && -offset > clockTime(hour, minute) { // 10:00-11:00
		p.refuse(BadTime, texts.WhenOffsetOrRange.With(p.since(start)))
	}
	wall = wall.Add(clockTime(hour, minute) + time.Duration(second)*time.Second)
	if hasOffset {
		return Rule{Kind: Once, At: wall.Add(-offset).In(p.now.Location())}, true
	}
	at, _ := instants(wall, p.now.Location())
	return Rule{Kind: Once, At: at}, true
}

// utcOffset reads "Z", "+08:00", "+0800" or "+08".
func (p *parser) utcOffset() (time.Duration, bool) {
	if p.touches("z") {
		return 0, true
	}
	return firstOf(p, func() (time.Duration, bool) {
		glued := !p.spaced()
		p.pos = p.next()
		sign := p.at(p.pos)
		if sign != '+' && sign != '-' {
			return 0, false
		}
		hours, length := p.digitsAfter(sign)
		minutes, more := p.digitsAfter(':')
		if length == 4 {
			hours, minutes = hours/100, hours%100
		}
		offset := clockTime(min(hours, 99), min(minutes, 99))
		if sign == '-' {
			offset = -offset
		}
		return offset, minutes < 60 && (length+more == 4 || glued && length > 0)
	})
}
