// Package contacts remembers whom the bots deal with: the chats that each is in, the other
// bots that it has met, and the bots of this installation themselves.
package contacts

import (
	"cmp"
	"sync/atomic"

	"botmux/lark"
)

// App is one of our bots. New credentials make a new App.
type App struct {
	Client *lark.Client
	Self   atomic.Pointer[lark.Person] // nil until it is known
}

// Apps are the bots that can make calls now. The zero value has none. Its methods may be called inside a transaction.
type Apps struct {
	byID atomic.Pointer[map[string]*App]
}

// Set replaces them all.
func (a *Apps) Set(byID map[string]*App) { a.byID.Store(&byID) }

func (a *Apps) get(id string) *App {
	return cmp.Or((*cmp.Or(a.byID.Load(), &map[string]*App{}))[id], &App{})
}

// Client returns a bot's client.
func (a *Apps) Client(id string) (client *lark.Client, running bool) {
	client = a.get(id).Client
	return client, client != nil
}

// Self returns a bot as its own app sees it, or nobody if that is not known.
func (a *Apps) Self(id string) lark.Person { return *cmp.Or(a.get(id).Self.Load(), &lark.Person{}) }
