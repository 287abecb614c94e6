package when

import (
	"strings"
	"unicode"
)

// maxPhrase is how many characters of a text are read for its schedule.
const maxPhrase = 512

// lexer reads words and numbers from the first line of a text. Chinese has no
// spaces to cut at, and where a word ends depends on what is expected: 后天 is
// one word in 后天9点 and two in 5分钟后天气预报. So the parser asks for one
// class of word at a time. A read that finds nothing consumes nothing.
type lexer struct {
	source []rune
	folded []rune // source in lower case, with full-width forms as ASCII
	pos    int
}

func newLexer(text string) lexer {
	var l lexer
	for _, r := range text {
		if r == '\n' || r == '\r' || len(l.source) == maxPhrase {
			break
		}
		l.source = append(l.source, r)
		l.folded = append(l.folded, fold(r))
	}
	return l
}

func fold(r rune) rune {
	switch {
	case '！' <= r && r <= '～':
		r -= '！' - '!'
	case r == '’':
		return '\''
	case unicode.IsSpace(r):
		return ' '
	}
	return unicode.ToLower(r)
}

// A class is a list of interchangeable words, separated by "|".
type class string

// A lexicon gives classes a meaning.
type lexicon[T any] []struct {
	words   class
	meaning T
}

// has consumes the longest word of the class that comes next.
func (l *lexer) has(words class) bool {
	end := l.match(words)
	l.pos = max(l.pos, end)
	return end > 0
}

// sees is has without consuming.
func (l *lexer) sees(words class) bool { return l.match(words) > 0 }

// touches is has for a word with no space before it.
func (l *lexer) touches(words class) bool { return !l.spaced() && l.has(words) }

// take consumes the longest word of the lexicon that comes next.
func take[T any](l *lexer, words lexicon[T]) (meaning T, ok bool) {
	longest := l.pos
	for _, entry := range words {
		if end := l.match(entry.words); end > longest {
			longest, meaning, ok = end, entry.meaning, true
		}
	}
	l.pos = longest
	return meaning, ok
}

// match returns where the longest word of the class ends, or 0.
func (l *lexer) match(words class) (longest int) {
	start := l.next()
candidates:
	for word := range strings.SplitSeq(string(words), "|") {
		end := start
		for _, r := range word {
			if before := l.at(end - 1); end > start && l.at(end) == ' ' && (before == '每' || before == '个') {
				end++ // 每 个 月
			}
			if l.at(end) != r {
				continue candidates
			}
			end++
		}
		if !isLetter(l.at(end-1)) || !l.wordGoesOn(end) {
			longest = max(longest, end)
		}
	}
	return longest
}

// wordGoesOn keeps "m" from matching in "merge", and "today" in "today's".
func (l *lexer) wordGoesOn(i int) bool {
	return isLetter(l.at(i)) || l.at(i) == '_' || l.at(i) == '\'' && isLetter(l.at(i+1))
}

// digits consumes a run of digits, and returns its value and its length.
func (l *lexer) digits() (n, length int) {
	const huge = 1e9 // past every limit, and far from overflow
	start := l.next()
	for ; isDigit(l.at(start + length)); length++ {
		n = min(10*n+int(l.at(start+length)-'0'), huge)
		l.pos = start + length + 1
	}
	return n, length
}

// digitsAfter consumes a mark and the digits after it, when no space comes before either.
func (l *lexer) digitsAfter(mark rune) (n, length int) {
	if l.at(l.pos) != mark || !isDigit(l.at(l.pos+1)) {
		return 0, 0
	}
	l.pos++
	return l.digits()
}

// number consumes a number in digits, Chinese numerals or English words.
func (l *lexer) number() (int, bool) {
	if n, length := l.digits(); length > 0 {
		return n, true
	}
	if n, ok := take(l, englishNumbers); ok {
		if n >= 20 && (l.spaced() || l.at(l.pos) == '-') {
			mark := l.pos
			l.has("-")
			if ones, ok := take(l, englishNumbers); ok && ones < 10 {
				return n + ones, true
			}
			l.pos = mark
		}
		return n, true
	}
	return l.chineseNumber()
}

// chineseNumber reads 0 to 999.
func (l *lexer) chineseNumber() (int, bool) {
	n, ok := take(l, chineseDigits)
	switch {
	case !ok && l.has("十"):
		return 10 + l.chineseDigit(), true
	case !ok:
		return 0, false
	case n == 0:
		return l.chineseDigit(), true
	case l.touches("十"):
		return 10*n + l.chineseDigit(), true
	case !l.touches("百"):
		return n, true
	case l.touches("零"):
		return 100*n + l.chineseDigit(), true
	}
	n = 100*n + 10*l.chineseDigit()
	if l.touches("十") {
		n += l.chineseDigit()
	}
	return n, true
}

// chineseDigit consumes a digit that continues a number, if there is one.
func (l *lexer) chineseDigit() (n int) {
	if !l.spaced() && !l.sees(notNumbers) {
		n, _ = take(l, chineseDigits)
	}
	return n
}

// word consumes a run of letters and digits, or else one character, and reports whether there was any.
func (l *lexer) word() bool {
	start := l.next()
	if start == len(l.folded) {
		return false
	}
	for l.pos = start; isLetter(l.at(l.pos)) || isDigit(l.at(l.pos)); {
		l.pos++
	}
	l.pos = max(l.pos, start+1)
	return true
}

// spaced reports whether a space comes next.
func (l *lexer) spaced() bool { return l.at(l.pos) == ' ' }

// atBreak reports whether what was just read stands apart from what follows.
func (l *lexer) atBreak() bool {
	return l.pos == len(l.folded) || strings.ContainsRune(" ,:;。、()\"“「", l.at(l.pos))
}

// next returns the position after any spaces.
func (l *lexer) next() int {
	i := l.pos
	for l.at(i) == ' ' {
		i++
	}
	return i
}

func (l *lexer) at(i int) rune {
	if i < 0 || i >= len(l.folded) {
		return -1
	}
	return l.folded[i]
}

// since returns what was typed from start up to here.
func (l *lexer) since(start int) string {
	return strings.Trim(string(l.source[start:l.pos]), " ,，")
}

func (l *lexer) chineseSince(start int) bool {
	return strings.ContainsFunc(l.since(start), func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
