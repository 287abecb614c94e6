// Package control is how people and agents drive the daemon: an HTTP API on a
// Unix socket, and its client. The routes of a feature lie in its own folder.
package control

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"botmux/lark/api"
	"botmux/store"
	"botmux/store/jsonfile"
)

// Mux is the API. Routes are added before it serves.
type Mux struct {
	AuditDB  *store.DB // if set, each call that may change something is recorded there
	confined []string
	routes   *http.ServeMux
	log      *slog.Logger
}

// NewMux returns an API with no routes.
func NewMux(log *slog.Logger) *Mux {
	return &Mux{routes: http.NewServeMux(), log: log}
}

func (m *Mux) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.routes.ServeHTTP(w, r) }

// Handle adds a route that writes its own response, such as a stream. It may
// return an error only before it has written anything.
func (m *Mux) Handle(pattern string, handler func(http.ResponseWriter, *http.Request) error) {
	m.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := handler(w, r); err != nil {
			failure := api.AsError(err)
			m.log.Debug("API call failed", "route", pattern, "error", err)
			respond(w, failure.Status, failure)
		}
	})
}

// InSandbox lists the routes that a confined session may call.
func (m *Mux) InSandbox() []string { return m.confined }

// Add adds typed routes.
func (m *Mux) Add(handlers ...api.Handler) {
	for _, handler := range handlers {
		if handler.InSandbox {
			m.confined = append(m.confined, handler.Route)
		}
		m.Handle(handler.Route, func(w http.ResponseWriter, request *http.Request) error {
			var asked any
			ctx := withActor(request)
			out, err := handler.Answer(ctx, func(in any) error { asked = in; return decodeRequest(request, in) })
			if err != nil {
				return err
			}
			m.record(ctx, handler.Route, asked, out)
			if download, is := out.(api.Download); is {
				return stream(w, download)
			}
			respond(w, http.StatusOK, out)
			return nil
		})
	}
}

// begun notes whether anything was written.
type begun struct {
	io.Writer
	written bool
}

func (b *begun) Write(p []byte) (int, error) {
	b.written = true
	return b.Writer.Write(p)
}

func stream(w http.ResponseWriter, download api.Download) error {
	w.Header().Set("Content-Type", "application/octet-stream")
	body := &begun{Writer: w}
	err := download(body)
	if err != nil && body.written {
		panic(http.ErrAbortHandler) // the only way left to tell the caller that it has not got all
	}
	return err
}

// jsonSizeHeader is set if an api.Upload's bytes follow that much JSON.
const jsonSizeHeader = "Botmux-Json-Size"

func decodeRequest(request *http.Request, in any) error {
	limit := uint64(jsonfile.MaxSize + 1)
	if receiver, takes := in.(api.Receiver); takes {
		if size, err := strconv.ParseUint(request.Header.Get(jsonSizeHeader), 10, 32); err == nil {
			limit = min(limit, size)
			receiver.Receive(request.Body)
		}
	}
	body, err := io.ReadAll(io.LimitReader(request.Body, int64(limit)))
	if err != nil {
		return err
	}
	if len(body) > jsonfile.MaxSize {
		return errors.New("it is larger than the limit of 1 MB")
	}
	if len(body) > 0 {
		value, err := jsonfile.Parse(body)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(value.Raw, in); err != nil {
			return err
		}
	}
	query := request.URL.Query()
	for name, field := range stringFields(reflect.ValueOf(in).Elem()) {
		if value := request.PathValue(name); value != "" {
			field.SetString(value)
		} else if query.Has(name) {
			field.SetString(query.Get(name))
		}
	}
	return nil
}

// stringFields returns a struct's string fields by their names in JSON.
func stringFields(structure reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	if structure.Kind() != reflect.Struct {
		return fields
	}
	for _, field := range reflect.VisibleFields(structure.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type.Kind() == reflect.String && name != "" && name != "-" {
			fields[name] = structure.FieldByIndex(field.Index)
		}
	}
	return fields
}

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the caller has gone
}
