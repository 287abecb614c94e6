package claude

import (
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
)

// Handover implements adapters.Conn.
func (c *conn) Handover(argv []string) (adapters.Handover, error) {
	if pid := twin(c.statusPath); pid != 0 {
		return adapters.Handover{}, texts.AdoptOpenElsewhere.With(pid)
	}
	// Its own settings may restrict it, and ours would take their place.
	if len(adapters.Flags(argv, "--settings")) > 0 {
		return adapters.Handover{}, texts.CannotCarry.With("--settings")
	}
	carried := slices.Concat(listFlags(argv, "--disallowedTools", "--disallowed-tools", "--tools"),
		adapters.Flags(argv, "--setting-sources"), adapters.Switches(argv, "--strict-mcp-config"))
	if has(c.footer, "bypass permissions on") {
		return adapters.Handover{Bypass: true, Carried: carried}, nil
	}
	// The mode that it is in may be stricter than the user's default.
	for mode, shown := range map[string]string{
		manualMode: "manual mode on", "plan": "plan mode on", "acceptEdits": "accept edits on", "dontAsk": "don't ask on",
	} {
		if has(c.footer, shown) {
			carried = append(carried, "--permission-mode", mode)
		}
	}
	return adapters.Handover{Carried: carried}, nil
}

// listFlags is adapters.Flags for flags that, written without "=", take every word up to the next flag.
func listFlags(argv []string, names ...string) (found []string) {
	listing := false
	for _, arg := range argv {
		switch name, _, joined := strings.Cut(arg, "="); {
		case arg == "--":
			return found
		case slices.Contains(names, name):
			found, listing = append(found, arg), !joined
		case strings.HasPrefix(arg, "-"):
			listing = false
		case listing:
			found = append(found, arg)
		}
	}
	return found
}
