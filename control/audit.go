package control

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"botmux/store"
	"botmux/store/audit"
)

// sessionHeader names the session inside which the botmux command runs.
const sessionHeader = "Botmux-Session"

type actorKey struct{}

// As marks the requests of ctx as made by actor.
func As(ctx context.Context, actor audit.Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// ActorOf returns who made the request that ctx belongs to.
func ActorOf(ctx context.Context) audit.Actor {
	if actor, known := ctx.Value(actorKey{}).(audit.Actor); known {
		return actor
	}
	return audit.Actor{Way: audit.Shell}
}

func withActor(r *http.Request) context.Context {
	if id := r.Header.Get(sessionHeader); id != "" && ActorOf(r.Context()).Way == audit.Shell {
		return As(r.Context(), audit.Actor{Way: audit.Agent, ID: id})
	}
	return r.Context()
}

// actionOf names a route as the chat's command for the same thing is named.
func actionOf(path string) string {
	words := slices.DeleteFunc(strings.Split(path, "/"), func(word string) bool {
		return slices.Contains([]string{"", "api", "sessions", "agent"}, word) || word[0] == '{'
	})
	action := strings.Join(words, " ")
	if named, isRoot := map[string]string{"schedules": "schedule add", "workflow-runs": "workflow run", "groups": "group"}[action]; isRoot {
		return named
	}
	return strings.NewReplacer("schedules", "schedule", "workflow-runs", "workflow", "groups", "group", "gates", "gate").Replace(action)
}

// record notes a call that may have changed something. Of its request and its response, only ids are kept.
func (m *Mux) record(ctx context.Context, route string, in, out any) {
	path, changes := strings.CutPrefix(route, http.MethodPost+" ")
	if !changes || m.AuditDB == nil {
		return
	}
	field := func(name string) string {
		for _, value := range []any{in, out} {
			if found, has := stringFields(reflect.Indirect(reflect.ValueOf(value)))[name]; has && found.String() != "" {
				return found.String()
			}
		}
		return ""
	}
	e := audit.Entry{Actor: ActorOf(ctx), Deed: audit.Deed{Action: actionOf(path)}, Chat: field("chatId"), Session: field("sessionId")}
	if strings.HasPrefix(path, "/api/sessions/") {
		e.Session = field("id")
	} else if !strings.HasPrefix(path, "/api/agent/") { // whose ids only keep a repeat from doubling
		e.Subject = strings.Join(strings.Fields(cmp.Or(field("id"), field("runId"))+" "+field("gate")+" "+field("resolution")), " ")
	}
	if err := m.AuditDB.Update(func(tx *store.Tx) error { return audit.Record(tx, e) }); err != nil {
		m.log.Error("cannot record an API call", "route", route, "error", err)
	}
}
