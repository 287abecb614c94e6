package card

import "strings"

// A part is a piece of Markdown that fits one card.
type part struct {
	source string // as it was written, for a text message
	safe   string
}

// split cuts markdown into parts that each weigh at most size once safe. It
// parses one window at a time, so its cost is linear whatever the parser's is.
func (e Embeds) split(markdown string, size int) []part {
	var parts []part
	reopen, rest := "", Printable(markdown)
	for rest != "" {
		for width := size; ; {
			window := reopen + Head(rest, width)
			stop, next := cut(window, len(reopen), len(window) == len(reopen)+len(rest), len(parts) < maxTableCuts)
			safe := e.safe(fenceExtraTables(window[:stop]))
			if weight := weigh(safe); weight > size && width > minWindow {
				width = max(minWindow, (stop-len(reopen))*size/weight*9/10)
				continue
			}
			if strings.TrimSpace(safe) != "" {
				parts = append(parts, part{source: window[:stop], safe: safe})
			}
			reopen, rest = next, rest[stop-len(reopen):]
			break
		}
	}
	return parts
}

const (
	minWindow = 16
	maxReopen = 512 // a longer table header is not repeated
	// Past this many parts, tables are fenced instead of each few costing a message.
	maxTableCuts = 10
)

// cut chooses where the part that begins window ends, always beyond from. reopen
// is what the next part must begin with to go on inside a fence or a table.
func cut(window string, from int, whole, atTables bool) (stop int, reopen string) {
	o := parse(window)
	if extra := o.extraTables(); atTables && len(extra) > 0 && extra[0].start > from {
		return extra[0].start, ""
	}
	if whole {
		return len(window), ""
	}
	// The last block may be cut short, so it goes to the next part, unless that leaves this one nearly empty.
	least := from + (len(window)-from)/4
	if n := len(o.breaks); n > 0 && o.breaks[n-1] > least {
		return o.breaks[n-1], ""
	}
	stop = len(window)
	if line := lineStart(window, stop); line > least {
		stop = line
	} else if space := strings.LastIndexByte(window, ' '); space > least {
		stop = space + 1
	}
	for _, r := range o.regions {
		if r.start < stop && (stop < r.stop || r.stop == len(window)) && (r.kind == fenced || r.kind == table) {
			return stop, reopening(window, r, stop)
		}
	}
	return stop, ""
}

// reopening returns the opening line of a fence, or the two header lines of a table.
func reopening(window string, r region, stop int) string {
	end := lineEnd(window, r.start)
	if r.kind == table {
		end = lineEnd(window, end)
	}
	if end > stop || end-r.start > maxReopen {
		return ""
	}
	return strings.TrimLeft(window[r.start:end], " \t")
}

// tail returns the end of markdown as safe Markdown that weighs at most size, and whether anything was left out.
func tail(markdown string, size int) (safe string, shortened bool) {
	if len(markdown) <= size {
		if safe := Safe(markdown); weigh(safe) <= size {
			return safe, false
		}
	}
	const pieces = 3
	parts := Embeds{}.split(markdown, size/pieces)
	var joined strings.Builder
	last := parts[max(0, len(parts)-pieces):]
	for _, p := range last {
		joined.WriteString(p.safe + "\n\n")
	}
	return fenceExtraTables(strings.TrimSpace(joined.String())), len(last) < len(parts)
}
