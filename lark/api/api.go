// Package api has the building blocks of the daemon's API: typed routes, errors and events.
// It lies below the features so that each can declare its own routes. Package control serves and calls them.
package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// A Route is a method and a path, with the types of its request and response.
// Declare one as a constant:
//
//	const CloseSession = api.Route[SessionRef, Session]("POST /api/sessions/{id}/close")
//
// In is a struct and travels as JSON. A wildcard or a query parameter fills the
// string field that has its name in JSON.
type Route[In, Out any] string

// None is a request or a response with nothing in it.
type None struct{}

// A Handler answers one route. decode fills in the request.
type Handler struct {
	Route string
	// InSandbox: a confined session may call it. It must then keep to what ConfinedTo says.
	InSandbox bool
	Answer    func(ctx context.Context, decode func(in any) error) (any, error)
}

// Handler has answer serve the route. Its context ends when the caller hangs up or the daemon stops.
func (r Route[In, Out]) Handler(answer func(context.Context, In) (Out, error)) Handler {
	return Handler{Route: string(r), Answer: func(ctx context.Context, decode func(any) error) (any, error) {
		var in In
		if err := decode(&in); err != nil {
			return nil, Fail(http.StatusBadRequest, "bad_request", fmt.Errorf("the request cannot be read: %w", err))
		}
		return answer(ctx, in)
	}}
}

// A Client reaches the daemon. It sends a repeatable request again if the daemon restarts meanwhile.
type Client interface {
	Send(ctx context.Context, route string, in, out any, repeatable bool) error
}

// Call makes the call. A handler's error comes back as an *Error. A GET changes
// nothing, so one that a stopping daemon drops is made again.
func (r Route[In, Out]) Call(ctx context.Context, c Client, in In) (out Out, err error) {
	err = c.Send(ctx, string(r), in, &out, strings.HasPrefix(string(r), http.MethodGet))
	return out, err
}

// Persist is Call for a request that is safe to repeat, whatever its method.
func (r Route[In, Out]) Persist(ctx context.Context, c Client, in In) (out Out, err error) {
	err = c.Send(ctx, string(r), in, &out, true)
	return out, err
}
