package card

import (
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/session"
)

func TestALiveCardFitsWithAnyQueueAndBackgroundWork(t *testing.T) {
	for _, unit := range []string{"汉", "<", "\"", "a\u2028"} {
		long, s := strings.Repeat(unit, 20_000), someSession()
		s.Info.Dir, s.Info.CLIName = long, long
		view := session.View{Turn: s.Info.ID, Title: long, Status: session.Working, Text: long + "\n\nnewest"}
		view.Steps = slices.Repeat([]bridge.Step{{Tool: long, Detail: long}}, 100)
		waiting := session.Queued{Origin: bridge.Origin{Title: long, Sender: bridge.Sender{Name: long}}, Key: s.Info.ID + "\x00" + strings.Repeat("0", 20)}
		view.Queued = slices.Repeat([]session.Queued{waiting}, session.MaxWaiting)
		view.Background = slices.Repeat([]session.Task{{Task: adapters.Task{Title: long}}}, adapters.MaxTasks)
		if live := s.Live(view); live.Size() > MaxSize || live.Elements() >= 200 || !strings.Contains(live.Plain(), "newest") {
			t.Errorf("%q: %d bytes and %d elements", unit, live.Size(), live.Elements())
		}
	}
}
