package alerts

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/lark/api"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/store"
)

const (
	maxBody  = 1 << 20
	bodyWait = 30 * time.Second
	// A sender that waits for the answer does so for this long, unless it says otherwise.
	usualWait, longestWait = 2 * time.Minute, 30 * time.Minute
)

// request is what an authenticated sender sent.
type request struct {
	Header http.Header
	Query  url.Values
	Body   []byte
	Once   []string // from its proof
	DryRun bool
}

// option reads what botmux for Node takes both in the query and as a header.
func (r request) option(query, header string) string {
	return strings.TrimSpace(cmp.Or(r.Query.Get(query), r.Header.Get("X-Botmux-"+header)))
}

func (r request) flag(query, header string) bool {
	return slices.Contains([]string{"1", "true", "yes"}, strings.ToLower(r.option(query, header)))
}

// receipt is the answer to a sender. It tells nothing of the topic unless the owner allowed that.
type receipt struct {
	OK        bool   `json:"ok"`
	Error     string `json:"error,omitempty"`
	Code      string `json:"code,omitempty"`
	ID        string `json:"id,omitempty"`
	State     State  `json:"state,omitempty"`
	Duplicate bool   `json:"duplicate,omitempty"`
	Session   string `json:"sessionId,omitempty"`
	Answer    string `json:"answer,omitempty"`
}

func (a *alerts) receive(w http.ResponseWriter, r *http.Request) {
	status, answer, err := a.serve(w, r)
	if err != nil {
		failure, meant := errors.AsType[*api.Error](err)
		if !meant { // its words are for the owner
			a.Log.Error("cannot store a webhook's event", "error", err)
			failure = &api.Error{Status: http.StatusServiceUnavailable, Code: "not_stored", Message: "the event was not stored; send it again"}
		}
		status, answer = failure.Status, receipt{Error: failure.Message, Code: failure.Code}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // fails only when the sender has gone
}

// serve writes nothing to disk, not even to the log, until the sender has proved itself. Until then
// its answers are the same whether or not there is such a webhook.
func (a *alerts) serve(w http.ResponseWriter, r *http.Request) (status int, answer receipt, err error) {
	if r.Method != http.MethodPost && r.Method != http.MethodPut { // Grafana may use either
		w.Header().Set("Allow", "POST, PUT")
		return 0, answer, api.Fail(http.StatusMethodNotAllowed, "bad_method", errors.New("send events with POST"))
	}
	h, found, _ := webhooks.Load(a.DB, r.PathValue("id")) // a damaged one admits nobody
	defer func() {
		if failure, refused := errors.AsType[*api.Error](err); found && refused {
			a.meters.refuse(h.ID, failure.Status)
		}
	}()
	body, err := readBody(w, r)
	if err != nil {
		return 0, answer, err
	}
	proof := h.prove(r, body, time.Now())
	if !proof.holds() || h.Secret == "" {
		return 0, answer, api.Fail(http.StatusUnauthorized, "unauthorized", errors.New("the address, token or signature is wrong"))
	}
	if wait := a.meters.spend(h.ID, time.Now()); wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(wait/time.Second)+1))
		return 0, answer, api.Fail(http.StatusTooManyRequests, "rate_limited", fmt.Errorf("a webhook takes %d events a minute", perMinute))
	}
	if h.Paused {
		return 0, answer, api.Refuse(errors.New("this webhook is paused"))
	}
	asked := request{Header: r.Header, Query: r.URL.Query(), Body: body, Once: proof.once}
	asked.DryRun = asked.flag("dryRun", "Dry-Run")
	waits := asked.flag("wait", "Wait") && !asked.DryRun
	if waits && !h.AllowSessions {
		return 0, answer, api.Refuse(sessionsNotAllowed)
	}
	d, err := a.accept(r.Context(), h, asked)
	if status = http.StatusAccepted; err == nil && waits {
		ms, _ := strconv.ParseInt(asked.option("timeoutMs", "Timeout-Ms"), 10, 32)
		ctx, cancel := context.WithTimeout(r.Context(), min(cmp.Or(time.Duration(max(ms, 0))*time.Millisecond, usualWait), longestWait))
		defer cancel()
		var late error // the event is stored all the same
		if d, late = a.awaitEnd(ctx, d); late == nil {
			status = http.StatusOK
		}
		answer.Session, answer.Answer = d.Session, d.Answer
	}
	if asked.DryRun {
		status = http.StatusOK
	}
	answer.OK, answer.ID, answer.State, answer.Duplicate = true, d.ID, d.State, d.Duplicate
	return status, answer, err
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	tooLarge := api.Fail(http.StatusRequestEntityTooLarge, "too_large", errors.New("the body is larger than the limit of 1 MB"))
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyWait))
	if r.ContentLength > maxBody {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, tooLarge
	case err != nil:
		return nil, api.Fail(http.StatusBadRequest, "bad_request", errors.New("the body did not arrive whole"))
	}
	_ = connection.SetReadDeadline(time.Time{}) // it would end the wait for an answer
	return body, nil
}

// accept reads a webhook's event, and stores it with what is to come of it.
func (a *alerts) accept(ctx context.Context, h record, r request) (d Delivery, err error) {
	bot, configured := a.Bots.Bot(h.Bot)
	if !configured {
		return d, fmt.Errorf("the bot of the webhook %q is no longer in bots.json", h.Name)
	}
	e := readEvent(r.Header, r.Body, bot.Lang)
	e.Title = cmp.Or(e.Title, h.Name)
	in := arrival{
		job: job{
			Webhook: h.ID, Source: h.Name, Summary: e.summary, Kind: e.Kind, Body: e.Body, Headers: allowedHeaders(h, r.Header),
			Dir: h.Dir, Prompt: h.Prompt, Workflow: h.Workflow, Mention: h.Mention, Guest: true,
		},
		Keys: keysOf(h, r, e), Limit: cmp.Or(h.Investigations, perSource),
	}
	if in.Place, err = a.placeFor(h, r, e); err != nil {
		return d, err
	}
	if key := cmp.Or(e.key(h.GroupBy), e.Incident); key != "" {
		in.Incident, in.Resolved = digest(h.ID, in.Place.Anchor(), key), e.Resolved
	} else if e.Kind == "alertmanager" || e.Kind == "grafana" {
		in.Resolved = e.Resolved
	}
	switch unmet := e.unmet(h.Filters); {
	case e.Ping:
		in.Drop, in.Why = Ignored, whyPing
	case unmet != "":
		in.Drop, in.Why = Filtered, whyFiltered.With(unmet)
	case e.Routine && !h.EveryEvent:
		in.Drop, in.Why = Ignored, whyRoutine
	case in.Place.Root == "" && e.Branch != "" && h.Workflow == "":
		a.routeToOwner(ctx, h, e, &in)
	}
	if r.DryRun {
		return a.rehearse(in)
	}
	return a.store(in)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(encodeJSON(parts)))
	return fmt.Sprintf("%x", sum[:16])
}

// keysOf returns all by which a retry of this request would be known.
func keysOf(h record, r request, e *event) map[string]time.Duration {
	keys := map[string]time.Duration{}
	for _, once := range r.Once {
		keys[digest(h.ID, once)] = 2*h.Signing.tolerance() + time.Second // after that its timestamp is refused
	}
	id := cmp.Or(r.Header.Get("X-Botmux-Idempotency-Key"), r.Header.Get("Idempotency-Key"), r.Header.Get("X-Idempotency-Key"),
		r.Query.Get("idempotencyKey"), r.Header.Get("X-GitHub-Delivery"), r.Header.Get("Webhook-Id"), e.key(h.IDField))
	if chain := r.Header.Get("X-Gitlab-Event-UUID"); id == "" && chain != "" { // the events that one webhook causes share it
		id = digest(chain, string(r.Body))
	}
	if id != "" && !h.IgnoreIDs {
		keys[digest(h.ID, "id", unquote(id))] = keepKeys
	}
	return keys
}

func allowedHeaders(h record, header http.Header) (lines []string) {
	for _, name := range h.Headers {
		if value := header.Get(name); value != "" && !strings.Contains(value, h.Secret) && !strings.EqualFold(name, "Authorization") {
			lines = append(lines, shorten(strings.ToLower(name)+": "+value, maxText))
		}
	}
	return lines
}

func (h record) allows(chat string) bool {
	return isChatID(chat) && (chat == h.Chat || slices.Contains(h.AllowChats, chat) || slices.Contains(h.AllowChats, AnyChat))
}

// placeFor returns the webhook's chat, or the chat or topic that the request names if the owner allowed that.
func (a *alerts) placeFor(h record, r request, e *event) (outbox.Place, error) {
	chat, id, root := r.option("chatId", "Chat-Id"), r.option("sessionId", "Session-Id"), r.option("rootMessageId", "Root-Message-Id")
	if h.Chat == "" { // only then is the body asked, in which these names may mean anything
		chat = cmp.Or(chat, e.payload.text("chatId", "target.chatId"))
		root = cmp.Or(root, e.payload.text("rootMessageId", "target.rootMessageId"))
	}
	place := outbox.Place{App: h.Bot, Chat: cmp.Or(chat, h.Chat)}
	switch {
	case id+root == "" && place.Chat == "":
		return place, api.Fail(http.StatusBadRequest, "chat_required", errors.New("this webhook has no chat of its own; name one with ?chatId="))
	case id+root == "" && !h.allows(place.Chat):
		return place, api.Refuse(errors.New("this webhook may not post in that chat"))
	case id+root == "":
		return place, nil
	case !h.AllowSessions:
		return place, api.Refuse(sessionsNotAllowed)
	}
	return store.Read(a.DB, func(tx *store.Tx) (outbox.Place, error) {
		if id == "" {
			id, _, _ = topic.Find(tx, h.Bot, root)
		}
		place, _, _ = topic.PlaceOf(tx, id)
		if open, _, _ := topic.Find(tx, h.Bot, place.Anchor()); open != id || place.Root == "" || !h.allows(place.Chat) {
			return place, api.NotFound(errors.New("no such topic is open in the chats of this webhook"))
		}
		return place, nil
	})
}
