package api

import "context"

type confinedKey struct{}

// Confine marks the calls of ctx as coming from inside a session's sandbox. Its socket says which, and the request has no say.
func Confine(ctx context.Context, sessionID string) context.Context {
	return context.WithValue(ctx, confinedKey{}, sessionID)
}

// ConfinedTo returns the session whose sandbox a call comes from, or "" if it comes from none.
func ConfinedTo(ctx context.Context) string {
	id, _ := ctx.Value(confinedKey{}).(string)
	return id
}
