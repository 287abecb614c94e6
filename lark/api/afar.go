package api

import (
	"cmp"
	"context"
)

type afarKey struct{}

// FromHost marks the calls of ctx as passed on by a worker, in the name of a session that runs there.
func FromHost(ctx context.Context, sessionID string) context.Context {
	return context.WithValue(ctx, afarKey{}, sessionID)
}

// SpeaksFor returns the one session for which a call from a sandbox or from another machine may act, or "" for any other call.
// Such a call names no file of the daemon's, and must not get anything run elsewhere than its session does.
func SpeaksFor(ctx context.Context) string {
	id, _ := ctx.Value(afarKey{}).(string)
	return cmp.Or(ConfinedTo(ctx), id)
}
