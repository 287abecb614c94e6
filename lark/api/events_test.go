package api

import "testing"

func TestAWatcherThatFallsBehindIsCutOffAndDelaysNobody(t *testing.T) {
	var events Events
	slow, stop := events.Watch()
	defer stop()
	for range eventBacklog + 1 {
		events.Publish(SessionChanged, "a")
	}
	received := 0
	for range slow { // ends only once it is closed
		received++
	}
	if received != eventBacklog {
		t.Errorf("received %d changes", received)
	}
}
