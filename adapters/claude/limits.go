package claude

import (
	"strings"

	"botmux/adapters"
	"botmux/bridge"
)

// retry reads the status line, such as "✻ 529 Overloaded · retrying in 2s · attempt 2/10". The transcript has no record of it.
func (l layout) retry() (retry bridge.Retry) {
	last := adapters.LastRow(l.above, func(row string) bool { return inFirstColumn(row) && !strings.HasPrefix(row, promptMark) })
	if last < 0 || adapters.Starting("●", "⏺")(l.above[last]) {
		return retry
	}
	status := strings.Join(strings.Fields(strings.Join(l.above[last:min(last+3, len(l.above))], " ")), " ")
	cause, rest, found := strings.Cut(strings.Replace(status, " · Retrying in ", " · retrying in ", 1), " · retrying in ")
	if found {
		retry = adapters.Attempts(rest)
		_, retry.Cause, _ = strings.Cut(cause, " ")
	}
	return retry
}

// continues reports that the CLI has put itself on hold until a usage limit resets.
func (l layout) continues() bool {
	return has(l.footer, "continuing automatically", "continuing shortly")
}

// isLimitMenu matches the question that follows a limit which is days off. Leaving it has the CLI do nothing, as botmux waits in its place.
func isLimitMenu(rows []string) bool {
	return len(rows) > 0 && has(rows[:1], "what do you want to do?") && has(rows, "stop and wait for limit to reset")
}
