package when

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"botmux/assets/texts"
)

// Parse splits a text into the rule that it begins with and the prompt that
// follows. The rule will run after now, and is read in now's zone. What could
// be read in two ways is refused, like anything else, with an [*Error].
//
//	phrase   = cron | timestamp | delay | pace | calendar
//	delay    = span "后" [times] | "in" span [times] | duration
//	pace     = [days] [window] "每" span | "every" span [window] [days]
//	calendar = days times | times [days]
func Parse(text string, now time.Time) (Rule, string, error) {
	rule, rest, err := split(text, now)
	if err != nil {
		return Rule{}, "", err
	}
	prompt := strings.TrimLeftFunc(rest, isSeparator)
	if inner, after, ok := unquote(prompt); ok && strings.TrimSpace(after) == "" {
		prompt = inner
	}
	if strings.TrimSpace(prompt) == "" {
		return Rule{}, "", refuse(NoPrompt, texts.WhenNoPrompt)
	}
	return rule, prompt, nil
}

// ParseRule is Parse for a text that holds a rule and nothing else.
func ParseRule(text string, now time.Time) (Rule, error) {
	rule, rest, err := split(text, now)
	if rest = strings.TrimFunc(rest, isSeparator); err == nil && rest != "" {
		return Rule{}, refuse(NoSchedule, texts.WhenLeftOver.With(rest))
	}
	return rule, err
}

func split(text string, now time.Time) (rule Rule, rest string, err error) {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	if inner, after, ok := unquote(text); ok {
		rule, err = ParseRule(inner, now)
		return rule, after, err
	}
	p := parser{lexer: newLexer(text), now: now}
	rule = p.phrase()
	if p.err == nil {
		_, p.err = rule.First(now)
	}
	if p.err != nil {
		return Rule{}, "", p.err
	}
	for range p.pos {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return rule, text, nil
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("，,：:", r) }

// unquote cuts a quoted beginning off text.
func unquote(text string) (inner, after string, ok bool) {
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"「", "」"}, {"『", "』"}} {
		if body, opens := strings.CutPrefix(text, pair[0]); opens {
			return strings.Cut(body, pair[1])
		}
	}
	return "", "", false
}

// parser descends the grammar. Each production reports whether it found its
// form, and consumes nothing if not. One that finds its form with a bad value
// reports true and records a refusal; the first refusal stands.
type parser struct {
	lexer
	now time.Time
	err error
}

func (p *parser) refuse(cause Cause, why texts.Text) {
	if p.err == nil {
		p.err = refuse(cause, why)
	}
}

// try runs a production, and undoes it unless it succeeds.
func (p *parser) try(production func() bool) bool {
	saved := *p
	if production() {
		return true
	}
	*p = saved
	return false
}

// repeat runs a production for as long as it succeeds and reads on.
func (p *parser) repeat(production func() bool) {
	for from := -1; from < p.pos; {
		from = p.pos
		p.try(production)
	}
}

// ahead reports whether a production would succeed.
func (p *parser) ahead(production func() bool) bool {
	saved := *p
	defer func() { *p = saved }()
	return production()
}

// firstOf returns the result of the first production that finds its form.
func firstOf[T any](p *parser, productions ...func() (T, bool)) (result T, ok bool) {
	for _, production := range productions {
		saved := *p
		if found, ok := production(); ok {
			return found, true
		}
		*p = saved
	}
	return result, false
}

// found makes a production fit for try and ahead.
func found[T any](production func() (T, bool)) func() bool {
	return func() bool {
		_, ok := production()
		return ok
	}
}

func (p *parser) phrase() Rule {
	p.refuseZone()
	rule, ok := firstOf(p, p.cron, p.timestamp, p.delay, p.pace, p.calendar)
	if !ok {
		p.refuse(NoSchedule, texts.WhenNotUnderstood)
	}
	p.checkEnd(rule)
	return rule
}

// calendar reads days and times of day, in either order.
func (p *parser) calendar() (Rule, bool) {
	if on, ok := p.days(); ok {
		named := p.since(0)
		p.has(comma)
		times, ok := p.times()
		if !ok {
			p.refuse(NoTime, texts.WhenNoTime.With(named))
			return Rule{}, true
		}
		return p.combine(on, times), true
	}
	if p.has(monthly) || p.has(yearly) || p.has(weekly) || p.try(func() bool { return p.has(every) && p.has(weekWord) }) {
		cause := NoTime
		if p.try(found(p.times)) {
			cause = BadDate
		}
		p.refuse(cause, texts.WhenNoDay.With(p.since(0)))
		return Rule{}, true
	}
	times, ok := p.times()
	if !ok {
		return Rule{}, false
	}
	on, ok := p.daysAfter()
	if !ok {
		on = days{table: anyDay()}
	}
	return p.combine(on, times), true
}

// daysAfter reads days that follow a time, as English may put them.
func (p *parser) daysAfter() (on days, ok bool) {
	ok = p.try(func() bool {
		start := p.pos
		p.has(comma)
		doubtful := p.sees(adjectives)
		if on, ok = p.days(); !ok || !p.atBreak() {
			return false
		}
		if doubtful || p.chineseSince(start) {
			p.refuse(NoSchedule, texts.WhenWhereItEnds.With(p.since(start)))
		}
		return true
	})
	return on, ok
}

// combine makes the rule for these times on those days.
func (p *parser) combine(on days, times []timeOfDay) Rule {
	offsets := p.resolve(times, on.period)
	if p.err != nil {
		return Rule{}
	}
	first := offsets[0]
	table := on.table
	for _, offset := range offsets {
		table.hours |= only(int(offset % day / time.Hour))
		table.minutes |= only(int(offset % time.Hour / time.Minute))
		if !on.repeats && len(offsets) > 1 || table.minutes.size() > 1 || offset/day != first/day && !table.runsDaily() {
			p.refuse(BadTime, texts.WhenTwoTasks.With(p.since(0)))
		}
	}
	if !on.date.IsZero() {
		if first > day && on.date.Equal(dateOf(p.now)) && p.now.Hour() < nightEnds {
			p.refuse(BadDate, texts.WhenWhichDay.With(p.since(0)))
		}
		at, _ := instants(on.date.Add(first), p.now.Location())
		return Rule{Kind: Once, At: at}
	}
	if on.repeats {
		if first >= day && !table.moveToNextDay() {
			p.refuse(BadTime, texts.WhenMidnightDate.With(p.since(0)))
		}
		return Rule{Kind: Cron, Expr: table.String()}
	}
	return Rule{Kind: Once, At: nextOccurrence(table, first, p.now)}
}

// nextOccurrence returns the first time after now that is offset into one of the table's days.
func nextOccurrence(table cronTable, offset time.Duration, now time.Time) time.Time {
	date := dateOf(now).Add(-day) // yesterday's night may not be over
	for range cronHorizon {
		if table.runsOn(date) {
			if at, _ := instants(date.Add(offset), now.Location()); at.After(now) {
				return at
			}
		}
		date = date.Add(day)
	}
	return time.Time{}
}
