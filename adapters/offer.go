package adapters

import (
	"slices"
	"strconv"
	"strings"
)

// An Offer is a way to allow a request that also spares later ones. It holds for this session only, and is saved in none of the user's files.
type Offer struct {
	Kind   OfferKind `json:"kind"`
	Covers string    `json:"covers,omitempty"` // the commands or paths that it allows, in the CLI's words
	Key    string    `json:"key,omitempty"`    // that chooses it, where the CLI is answered by a key
}

// OfferKind says what an Offer allows. A Dialog has at most one of each kind.
type OfferKind string

// The kinds of Offer.
const (
	OfferEdits  OfferKind = "edits"  // the session goes on in ModeEdits
	OfferAlways OfferKind = "always" // requests like this one, for as long as the process runs
)

// Taken returns the Offer that a decision takes up, if the dialog makes it.
func (d Dialog) Taken(decision Decision) (Offer, bool) {
	i := slices.IndexFunc(d.Offers, func(o Offer) bool { return decision.Allow && o.Kind == decision.Offer })
	if i < 0 {
		return Offer{}, false
	}
	return d.Offers[i], true
}

// KeyFor returns the key of the Offer that a decision takes up, or else plain.
func (d Dialog) KeyFor(decision Decision, plain string) string {
	if offer, _ := d.Taken(decision); offer.Key != "" {
		return offer.Key
	}
	return plain
}

// MenuKey returns the digit of the option whose label has one of the beginnings, or "". The rows begin at option 1.
func MenuKey(rows []string, beginnings ...string) string {
	next := 1
	for _, row := range rows {
		digit := strconv.Itoa(next)
		if label, is := strings.CutPrefix(strings.TrimLeft(row, " │❯›●"), digit+". "); is {
			if Starting(beginnings...)(label) {
				return digit
			}
			next++
		}
	}
	return ""
}
