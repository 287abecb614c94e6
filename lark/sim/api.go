package sim

import (
	"encoding/json"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// API names an endpoint, in the call log and in faults.
type API string

// The endpoints.
const (
	Token       API = "token"
	Connect     API = "connect"
	Register    API = "register"
	BotInfo     API = "bot info"
	AppInfo     API = "app info"
	AppVersion  API = "app version"
	Send        API = "send"
	Reply       API = "reply"
	Patch       API = "patch"
	Delete      API = "delete"
	Get         API = "get"
	List        API = "list"
	Download    API = "download"
	UploadImage API = "upload image"
	UploadFile  API = "upload file"
	GetChat     API = "get chat"
	ListChats   API = "list chats"
	CreateChat  API = "create chat"
	AddMembers  API = "add members"
	RemoveBots  API = "remove bots"
	Disband     API = "disband"
	ListMembers API = "list members"
	ListBots    API = "list bots"
	UserIDs     API = "user ids"
	GetUser     API = "get user"
)

// needsToken is false for the calls that come before a token.
func (a API) needsToken() bool { return a != Token && a != Connect && a != Register }

// metered reports whether the call counts against the monthly quota.
func (a API) metered() bool { return a.needsToken() && a != UserIDs && a != GetUser }

// endpoint is a row of the API. Its handler runs under the server's lock and
// returns the response's data, a [bare] response or a [*Resource].
type endpoint struct {
	api     API
	pattern string
	scope   string
	params  string // every query parameter and JSON field that it knows
	handle  func(*request) (any, *Error)
}

// bare is a response without the data wrapper.
type bare object

func (s *Server) endpoints() []endpoint {
	const (
		im      = " /open-apis/im/v1"
		paging  = " page_size page_token"
		reading = " user_id_type card_msg_content_type with_sender_name"
	)
	return []endpoint{
		{Token, "POST /open-apis/auth/v3/tenant_access_token/internal", "", "app_id app_secret", s.issueToken},
		{Connect, "POST /callback/ws/endpoint", "", "AppID AppSecret ClientAssertion", s.connectionAddress},
		{Register, "POST /oauth/v1/app/registration", "", "", s.register},
		{BotInfo, "GET /open-apis/bot/v3/info", "", "", s.botInfo},
		{AppInfo, "GET /open-apis/application/v6/applications/{id}", ScopeSelfManage, "lang user_id_type", s.appInfo},
		{AppVersion, "GET /open-apis/application/v6/applications/{id}/app_versions/{version}", ScopeSelfManage, "lang user_id_type", s.appVersion},
		{Send, "POST" + im + "/messages", ScopeSend, "receive_id_type receive_id msg_type content uuid", s.send},
		{Reply, "POST" + im + "/messages/{id}/reply", ScopeSend, "msg_type content reply_in_thread uuid", s.reply},
		{Patch, "PATCH" + im + "/messages/{id}", ScopeUpdate, "content", s.patch},
		{Delete, "DELETE" + im + "/messages/{id}", ScopeSend, "", s.deleteMessage},
		{Get, "GET" + im + "/messages/{id}", ScopeRead, reading, s.getMessage},
		{List, "GET" + im + "/messages", ScopeRead, "container_id_type container_id sort_type start_time end_time" + paging + reading, s.listMessages},
		{Download, "GET" + im + "/messages/{id}/resources/{key}", ScopeRead, "type", s.download},
		{UploadImage, "POST" + im + "/images", ScopeResources, "", s.uploadImage},
		{UploadFile, "POST" + im + "/files", ScopeResources, "", s.uploadFile},
		{GetChat, "GET" + im + "/chats/{id}", ScopeChatRead, "user_id_type", s.getChat},
		{ListChats, "GET" + im + "/chats", ScopeChatRead, "user_id_type sort_type" + paging, s.listChats},
		{CreateChat, "POST" + im + "/chats", ScopeChatCreate,
			"uuid user_id_type set_bot_manager name description owner_id user_id_list bot_id_list group_message_type chat_mode chat_type", s.createChat},
		{AddMembers, "POST" + im + "/chats/{id}/members", ScopeMembersWrite, "member_id_type succeed_type id_list", s.addMembers},
		{RemoveBots, "DELETE" + im + "/chats/{id}/members", ScopeMembersWrite, "member_id_type id_list", s.removeBots},
		{Disband, "DELETE" + im + "/chats/{id}", ScopeChatDelete, "", s.disband},
		{ListMembers, "GET" + im + "/chats/{id}/members", ScopeMembersRead, "member_id_type" + paging, s.listMembers},
		{ListBots, "GET" + im + "/chats/{id}/members/bots", ScopeMembersRead, "", s.listBots},
		{UserIDs, "POST /open-apis/contact/v3/users/batch_get_id", ScopeUserIDs, "user_id_type emails mobiles include_resigned", s.userIDs},
		{GetUser, "GET /open-apis/contact/v3/users/{id}", ScopeContacts, "user_id_type", s.getUser},
	}
}

// Call is an entry of the call log.
type Call struct {
	API  API
	App  *App   // nil if the caller is unknown
	Path string // with the query
	Body string // if it is JSON
	At   time.Time
	Code int // 0 for success, -1 for an injected failure without a code
	Msg  string
}

// Calls lists the finished calls to the given endpoints, or to all, oldest first.
func (s *Server) Calls(apis ...API) []Call {
	defer s.view()()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return len(apis) > 0 && !slices.Contains(apis, c.API) })
}

// request is a call whose body has been read.
type request struct {
	*http.Request
	app  *App
	raw  []byte
	body object
}

func (r *request) query(name string) string { return r.URL.Query().Get(name) }
func (r *request) text(name string) string  { return field[string](r.body, name) }

func (r *request) texts(name string) []string {
	var texts []string
	for _, item := range field[[]any](r.body, name) {
		texts = append(texts, field[string](item))
	}
	return texts
}

func (s *Server) serveCall(w http.ResponseWriter, httpRequest *http.Request, e endpoint) {
	r, err := readRequest(httpRequest)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if r.Method == http.MethodGet && len(r.raw) > 0 {
		http.Error(w, "a GET must not have a body", http.StatusLengthRequired)
		return
	}
	call := Call{API: e.api, Path: r.URL.RequestURI(), Body: string(r.raw)}
	fault := s.faultFor(r, &call)
	if !s.stall(r.Context(), fault) {
		panic(http.ErrAbortHandler)
	}
	result, refusal := s.run(r, e, call, fault)
	w.Header().Set("X-Tt-Logid", newID(""))
	switch {
	case fault.LoseResponse:
		panic(http.ErrAbortHandler)
	case fault.Status != 0 && fault.Code == 0:
		http.Error(w, http.StatusText(fault.Status), fault.Status)
	case refusal != nil:
		maps.Copy(w.Header(), refusal.header)
		status := refusal.status()
		if fault.Status != 0 {
			status = fault.Status
		}
		writeJSON(w, status, object{"code": refusal.Code, "msg": refusal.Msg})
	default:
		writeResult(w, result)
	}
}

func readRequest(httpRequest *http.Request) (*request, error) {
	r := &request{Request: httpRequest}
	var err error
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "multipart/form-data":
		err = r.ParseMultipartForm(2 * maxFileBytes)
	case "application/x-www-form-urlencoded":
		err = r.ParseForm()
	default:
		if r.raw, err = io.ReadAll(r.Body); err == nil && len(r.raw) > 0 {
			err = json.Unmarshal(r.raw, &r.body)
		}
	}
	return r, err
}

// run carries out a call, unless a fault replaces it, and logs it.
func (s *Server) run(r *request, e endpoint, call Call, fault Fault) (result any, err *Error) {
	defer s.edit()()
	if err = fault.refusal(); err == nil {
		if err = s.admit(r, e); err == nil {
			result, err = e.handle(r)
		}
	}
	call.App, call.At = r.app, s.now()
	if !e.api.needsToken() {
		call.Body = "" // it holds the secret
	}
	if err != nil {
		call.Code, call.Msg = err.Code, err.Msg
	}
	s.calls = append(s.calls, call)
	return result, err
}

// admit makes the checks that come before any endpoint's own.
func (s *Server) admit(r *request, e endpoint) *Error {
	known := strings.Fields(e.params)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(r.body)), maps.Keys(r.URL.Query())) {
		if !slices.Contains(known, name) {
			return s.mistake("parameter %q of %s", name, e.pattern)
		}
	}
	if !e.api.needsToken() {
		return nil
	}
	if err := s.checkToken(r); err != nil {
		return err
	}
	if err := r.app.need(e.scope); err != nil {
		return err
	}
	return s.meter(r.app, e.api)
}

func writeResult(w http.ResponseWriter, result any) {
	switch result := result.(type) {
	case *Resource:
		writeResource(w, result)
	case bare:
		writeJSON(w, http.StatusOK, result)
	default:
		writeJSON(w, http.StatusOK, object{"code": 0, "msg": "success", "data": result})
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(body)) // a caller that has left is no fault of ours
}

// page cuts items to the page that r asks for, each in the shape that it gives.
func page[T any](r *request, items []T, maxSize int, shape func(T) object) (object, *Error) {
	size, start := 20, 0
	var err error
	if r.query("page_size") != "" {
		if size, err = strconv.Atoi(r.query("page_size")); err != nil || size < 1 || size > maxSize {
			return nil, refuse(codeInvalidField, "field validation failed: page_size must be 1 to %d", maxSize)
		}
	}
	if r.query("page_token") != "" {
		if start, err = strconv.Atoi(r.query("page_token")); err != nil || start < 0 || start > len(items) {
			return nil, refuse(codeInvalidField, "field validation failed: page_token")
		}
	}
	end := min(start+size, len(items))
	shapes := []object{}
	for _, item := range items[start:end] {
		shapes = append(shapes, shape(item))
	}
	data := object{"items": shapes, "has_more": end < len(items)}
	if end < len(items) {
		data["page_token"] = strconv.Itoa(end)
	}
	return data, nil
}
