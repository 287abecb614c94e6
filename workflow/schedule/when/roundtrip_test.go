package when_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"botmux/workflow/schedule/when"
)

// speaker words a schedule in one of the many ways that mean the same.
type speaker struct{ *rapid.T }

func (s speaker) pick(options ...string) string {
	return rapid.SampledFrom(options).Draw(s.T, "word")
}

func (s speaker) between(low, high int) int { return rapid.IntRange(low, high).Draw(s.T, "n") }

func (s speaker) gap() string { return s.pick("", " ") }

func (s speaker) number(n int) string {
	digits := []rune("零一二三四五六七八九")
	numeral := string(digits[n%10])
	if n >= 10 {
		numeral = strings.TrimPrefix(string(digits[n/10]), "一") + "十" + strings.TrimPrefix(numeral, "零")
	}
	ascii := strconv.Itoa(n)
	return s.pick(ascii, numeral, strings.Map(func(r rune) rune { return r - '0' + '０' }, ascii))
}

func (s speaker) chineseTime(hour, minute int) string {
	period := ""
	if s.between(0, 1) == 1 {
		switch {
		case hour < 6:
			period = "凌晨"
		case hour < 12:
			period = s.pick("早上", "上午")
		case hour == 12:
			period = "中午"
		default:
			period, hour = map[bool]string{true: "下午", false: "晚上"}[hour < 18], hour-12
		}
	}
	hours := period + s.number(hour) + s.gap() + "点"
	forms := []string{fmt.Sprintf("%s%d%s%02d", period, hour, s.pick(":", "："), minute), hours + s.gap() + s.number(minute) + "分"}
	if word, ok := map[int]string{0: s.pick("", "整"), 15: "一刻", 30: "半", 45: "三刻"}[minute]; ok {
		forms = append(forms, hours+word)
	}
	return s.pick(forms...)
}

func (s speaker) englishTime(hour, minute int) string {
	half := map[bool]string{true: "am", false: "pm"}[hour < 12]
	return s.pick("at ", "") + s.pick(fmt.Sprintf("%d:%02d", hour, minute), fmt.Sprintf("%d:%02d%s%s", (hour+11)%12+1, minute, s.gap(), half))
}

// calendarPhrase returns a phrase, and a test of which days it means.
func (s speaker) calendarPhrase(now time.Time, hour, minute int) (phrase string, means func(time.Time) bool, repeats bool) {
	var zh, en string
	repeats = true
	switch s.between(0, 5) {
	case 0:
		zh, en, means = s.pick("每天", "每日"), s.pick("daily", "every day"), func(time.Time) bool { return true }
	case 1:
		zh, en = s.pick("工作日", "每个工作日", "周一到周五", "每周一至周五"), s.pick("weekdays", "every weekday", "mon-fri")
		means = func(d time.Time) bool { return d.Weekday()%6 != 0 }
	case 2:
		list := rapid.SliceOfNDistinct(rapid.IntRange(0, 6), 1, 4, rapid.ID).Draw(s.T, "weekdays")
		var zhNames, enNames []string
		for _, n := range list {
			zhNames, enNames = append(zhNames, string([]rune("日一二三四五六")[n])), append(enNames, time.Weekday(n).String())
		}
		zh = s.pick("每周", "每星期", "每个礼拜") + strings.Join(zhNames, s.pick("", "、", "和")) + " "
		en = "every " + strings.Join(enNames, s.pick(", ", " and "))
		means = func(d time.Time) bool { return slices.Contains(list, int(d.Weekday())) }
	case 3:
		n := s.between(4, 31)
		zh, en = s.pick("每月", "每个月")+s.gap()+s.number(n)+s.pick("号", "日"), fmt.Sprintf("monthly on the %dth", n)
		means = func(d time.Time) bool { return d.Day() == n }
	case 4:
		n := s.between(1, 2)
		zh, en, repeats = []string{"", "明天", "后天"}[n], []string{"", "tomorrow", "the day after tomorrow"}[n], false
		means = func(d time.Time) bool { return d.YearDay() == now.AddDate(0, 0, n).YearDay() }
	default:
		month, n := s.between(1, 12), s.between(1, 28)
		zh, en, repeats = s.number(month)+"月"+s.number(n)+s.pick("号", "日"), fmt.Sprint(time.Month(month), " ", n), false
		means = func(d time.Time) bool { return int(d.Month()) == month && d.Day() == n }
	}
	return s.pick(zh+s.gap()+s.chineseTime(hour, minute), en+" "+s.englishTime(hour, minute)), means, repeats
}

func (s speaker) prompt() string {
	return s.pick("检查服务", "3个服务都检查一遍", "分析日志", "整理待办", "半导体新闻", "一起开会", "明天的天气", "和张三对一下",
		"10点的会议提醒", "周报汇总", "帮我看看：\n1. 磁盘\n2. 内存", "merge the branch", "amend the notes", "today's news")
}

func (s speaker) now() time.Time {
	return time.Date(2027, 1, 1, 0, s.between(0, 2*365*24*60), 0, 0, time.FixedZone("", 8*3600))
}

func check(t *testing.T, property func(speaker)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "20270310", "rapid.checks": "3000"} {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			if err := given.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) { property(speaker{t}) })
}

func TestGeneratedCalendarPhrasesMeanWhatWasSaid(t *testing.T) {
	check(t, func(s speaker) {
		now, hour, minute, prompt := s.now(), s.between(0, 23), s.between(0, 59), s.prompt()
		phrase, means, repeats := s.calendarPhrase(now, hour, minute)
		text := phrase + s.pick(" ", "，", ", ", "：", "\n") + prompt

		var want []time.Time
		for n := 0; len(want) == 0 || repeats && len(want) < 3; n++ {
			if run := time.Date(now.Year(), now.Month(), now.Day()+n, hour, minute, 0, 0, now.Location()); run.After(now) && means(run) {
				want = append(want, run)
			}
		}
		rule, gotPrompt, err := when.Parse(text, now)
		if got := rule.Runs(rule.Next(now), 3); err != nil || gotPrompt != prompt || !slices.EqualFunc(got, want, time.Time.Equal) {
			s.Fatalf("%q gave %v and %q (%v), want %v", text, got, gotPrompt, err, want)
		}

		words := rule.Describe(now.Location())
		for _, said := range []string{words.Zh, words.En} {
			if again, err := when.ParseRule(said, now); err != nil || brief(again) != brief(rule) {
				s.Fatalf("%s is described as %q, which gives %s (%v)", brief(rule), said, brief(again), err)
			}
		}
	})
}

func TestGeneratedSpansMeanWhatWasSaid(t *testing.T) {
	check(t, func(s speaker) {
		now, hours, minutes, prompt := s.now(), s.between(1, 99), s.between(1, 59), s.prompt()
		zh := s.number(hours) + s.pick("", "个") + "小时" + s.gap() + s.number(minutes) + "分钟"
		en := fmt.Sprint(hours, s.pick("h", " hrs ", " hours and "), minutes, s.pick("m", " min", " minutes"))
		text, kind := s.pick(zh+"后", zh+"之后", en, "in "+en), when.Once
		if s.between(0, 1) == 1 {
			text, kind = s.pick("每"+zh, "每隔"+zh, "every "+en), when.Interval
		}
		rule, gotPrompt, err := when.Parse(text+" "+prompt, now)
		want := now.Add(time.Duration(60*hours+minutes) * time.Minute)
		if err != nil || rule.Kind != kind || gotPrompt != prompt || !rule.Next(now).Equal(want) {
			s.Fatalf("%q and %q gave %+v and %q (%v)", text, prompt, rule, gotPrompt, err)
		}
		if again, err := when.ParseRule(rule.Describe(now.Location()).En, now); err != nil || brief(again) != brief(rule) {
			s.Fatalf("%s came back as %s (%v)", brief(rule), brief(again), err)
		}
	})
}
