package when_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"botmux/workflow/schedule/when"
)

func TestRunsAcrossDaylightSaving(t *testing.T) {
	for _, tc := range []struct {
		name, zone, now, phrase string
		want                    []string
	}{
		{"a skipped time runs when the clocks change", "America/New_York", "2027-03-13 12:00", "每天2:30",
			[]string{"03-14 03:00 EDT", "03-15 02:30 EDT"}},
		{"two skipped times are one run", "America/New_York", "2027-03-13 12:00", "15,45 2 * * *",
			[]string{"03-14 03:00 EDT", "03-15 02:15 EDT"}},
		{"a repeated time runs once", "America/New_York", "2027-11-06 12:00", "每天1:30",
			[]string{"11-07 01:30 EDT", "11-08 01:30 EST"}},
		{"a step keeps its pace through the repeated hour", "America/New_York", "2027-11-07 00:45", "每30分钟",
			[]string{"11-07 01:00 EDT", "11-07 01:30 EDT", "11-07 01:00 EST", "11-07 01:30 EST", "11-07 02:00 EST"}},
		{"and through the skipped one", "Europe/Berlin", "2027-03-28 01:15", "每30分钟",
			[]string{"03-28 01:30 CET", "03-28 03:00 CEST", "03-28 03:30 CEST"}},
		{"a skipped midnight", "America/Santiago", "2027-09-04 12:00", "每天0点",
			[]string{"09-05 01:00 -03", "09-06 00:00 -03"}},
		{"tomorrow is by the wall clock", "America/New_York", "2027-03-13 09:00", "明天9:00", []string{"03-14 09:00 EDT"}},
		{"as is every day", "America/New_York", "2027-03-13 09:00", "每天9:00", []string{"03-14 09:00 EDT"}},
		{"an interval is elapsed time", "America/New_York", "2027-03-13 09:00", "every 1d", []string{"03-14 10:00 EDT"}},
		{"an ISO time without an offset is in the zone", "Asia/Kolkata", "2027-03-13 09:00", "2027-05-01T10:00", []string{"05-01 10:00 IST"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			now := at(t, tc.zone, tc.now)
			rule, err := when.ParseRule(tc.phrase, now)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, run := range rule.Runs(rule.Next(now), len(tc.want)) {
				got = append(got, run.Format("01-02 15:04 MST"))
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestRuleReadsTheStoredFormOfBotmuxForNode(t *testing.T) {
	now := wednesday(t)
	for stored, want := range map[string]string{
		`{"kind":"cron","expr":"50 17 * * *","display":"每天 17:50"}`: "2027-03-10 17:50",
		`{"kind":"interval","minutes":45}`:                          "2027-03-10 10:45",
		`{"kind":"once","runAt":"2027-05-01T02:00:00.000Z"}`:        "2027-05-01 10:00",
		`{"kind":"cron","expr":"0 25 * * *"}`:                       "bad-cron",
		`{"kind":"interval"}`:                                       "bad-interval",
		`{"kind":"weekly"}`:                                         "no-schedule",
	} {
		var rule when.Rule
		if err := json.Unmarshal([]byte(stored), &rule); err != nil {
			t.Fatal(err)
		}
		first, err := rule.First(now)
		got := when.Format(first)
		if err != nil {
			got = causeOf(err)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", stored, got, want)
		}
	}
}

func TestDescriptionsReadNaturally(t *testing.T) {
	for expr, want := range map[string][2]string{
		"50 17 * * *":     {"每天 17:50", "every day at 17:50"},
		"0 9,18 * * 1-5":  {"每个工作日 09:00、18:00", "every weekday at 09:00, 18:00"},
		"0 10 * * 0,6":    {"每周六、日 10:00", "every Saturday, Sunday at 10:00"},
		"0 9 2,L * *":     {"每月2号、最后一天 09:00", "every month on the 2nd, last day at 09:00"},
		"0 * * * *":       {"每1小时", "every 1h on the clock"},
		"*/7 9-17 13 * 5": {"*/7 9-17 13 * 5", "*/7 9-17 13 * 5"},
	} {
		if got := (when.Rule{Kind: when.Cron, Expr: expr}).Describe(time.UTC); [2]string{got.Zh, got.En} != want {
			t.Errorf("%s: got %q, want %q", expr, []string{got.Zh, got.En}, want)
		}
	}
}
