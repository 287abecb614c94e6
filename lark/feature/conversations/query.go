package conversations

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"botmux/lark/card"
	"botmux/session"
)

// terms reads what a person is looking for. A word that names a time also finds the conversations of that time.
func terms(query, home string, now time.Time) (all []session.Term) {
	joined := strings.NewReplacer("this week", "本周", "last week", "上周", "this month", "本月", "last month", "上月")
	for _, word := range card.Words(joined.Replace(session.Folded(query))) {
		if rest, inHome := strings.CutPrefix(word, "~/"); inHome {
			word = session.Folded(home) + "/" + rest
		}
		term := session.Term{Word: word}
		if len(word) > 1 {
			term.Word = strings.TrimSuffix(word, "/") // as a shell completes a directory
		}
		term.Since, term.Until = period(word, now)
		all = append(all, term)
	}
	return all
}

// period returns the time that a word names, in the zone of now. It is empty if the word names none.
func period(word string, now time.Time) (since, until time.Time) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	day := func(shift int) time.Time { return today.AddDate(0, 0, shift) }
	monday, first := -(int(now.Weekday())+6)%7, day(1-now.Day())
	switch word {
	case "today", "今天":
		return today, day(1)
	case "yesterday", "昨天":
		return day(-1), today
	case "前天":
		return day(-2), day(-1)
	case "本周", "这周":
		return day(monday), day(1)
	case "上周":
		return day(monday - 7), day(monday)
	case "本月", "这个月":
		return first, day(1)
	case "上月", "上个月":
		return first.AddDate(0, -1, 0), first
	}
	if match := regexp.MustCompile(`^(?:最?近)?(\d{1,4})(h|小时|d|天|w|周)内?$`).FindStringSubmatch(word); match != nil {
		count, _ := strconv.Atoi(match[1])
		hours := map[string]int{"h": 1, "小时": 1, "d": 24, "天": 24, "w": 7 * 24, "周": 7 * 24}[match[2]]
		return now.Add(-time.Duration(count*hours) * time.Hour), day(1)
	}
	return date(word, today)
}

// date reads a day or a month. Without a year, it is the last one that has begun.
func date(word string, today time.Time) (since, until time.Time) {
	plain := strings.TrimSuffix(strings.NewReplacer("/", "-", ".", "-", "年", "-", "月", "-", "日", "", "号", "").Replace(word), "-")
	for _, layout := range []string{"2006-1-2", "1-2", "2006-1", "1"} {
		read, err := time.ParseInLocation(layout, plain, today.Location())
		if err != nil || layout == "1" && !strings.HasSuffix(word, "月") {
			continue
		}
		if since = read; read.Year() == 0 {
			if since = time.Date(today.Year(), read.Month(), read.Day(), 0, 0, 0, 0, today.Location()); since.After(today) {
				since = since.AddDate(-1, 0, 0)
			}
		}
		if strings.HasSuffix(layout, "2") {
			return since, since.AddDate(0, 0, 1)
		}
		return since, since.AddDate(0, 1, 0)
	}
	return since, until
}
