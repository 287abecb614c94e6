package conformance

import (
	"testing"

	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
)

func TestUnexpectedTranscriptLeavesTheAnswerToTheScreenAndSaysSoOnce(t *testing.T) {
	for name, change := range map[string]func(*scripted.Guise){
		"elsewhere":      func(g *scripted.Guise) { g.Transcript = "" },
		"in other words": func(g *scripted.Guise) { g.Said = `{"reply":{text}}` },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := subjects(t)["cursor"]
			change(s.guise)
			tr := s.standIn(t)
			tr.Run()
			chat := tr.Open()
			tr.exchange(t, chat, "apple")
			tr.exchange(t, chat, "banana")
			if notices := sessiontest.Heard[session.Notice](chat); len(notices) != 1 || notices[0].Text != texts.ScreenFallback.With("Cursor") {
				t.Errorf("%+v", notices)
			}
		})
	}
}
