package when

import "time"

// dateOf returns t's calendar date as a wall time. A wall time is what clocks
// read, held in UTC so that arithmetic on it never meets daylight saving.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// instants returns when zone's clocks first and last read wall. The two differ
// in an hour that is repeated. In one that is skipped, both are the moment of the change.
func instants(wall time.Time, zone *time.Location) (first, last time.Time) {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(wall.Add(-day)), offset(wall.Add(day))
	first, last = wall.Add(-before).In(zone), wall.Add(-after).In(zone)
	switch firstHolds, lastHolds := offset(first) == before, offset(last) == after; {
	case firstHolds && lastHolds:
		return first, last
	case firstHolds:
		return first, first
	case lastHolds:
		return last, last
	}
	change, _ := first.ZoneBounds()
	return change, change
}
