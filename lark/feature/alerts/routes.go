package alerts

import (
	"strings"
	"time"

	"botmux/lark/api"
)

// The routes of webhooks, their deliveries and triggers. A webhook's name serves as its id too.
const (
	List   = api.Route[api.None, []Webhook]("GET /api/webhooks")
	Add    = api.Route[Spec, Address]("POST /api/webhooks")
	Edit   = api.Route[Change, Webhook]("POST /api/webhooks/{id}/edit")
	Remove = api.Route[Ref, Webhook]("POST /api/webhooks/{id}/remove")
	Rotate = api.Route[Ref, Address]("POST /api/webhooks/{id}/rotate")
	Test   = api.Route[Sample, Delivery]("POST /api/webhooks/{id}/test")
	// Deliveries lists the newest first. Those of triggers and message listeners are among them.
	Deliveries = api.Route[Query, []Delivery]("GET /api/deliveries")
	Trigger    = api.Route[Prompt, Delivery]("POST /api/trigger")
)

// The subjects of this feature's events.
const (
	WebhookChanged  api.Subject = "webhook"
	DeliveryChanged api.Subject = "delivery"
)

// AnyChat, in Spec.AllowChats, stands for every chat that the bot is in.
const AnyChat = "*"

// Spec is what an owner decides about a webhook.
type Spec struct {
	Name     string `json:"name"`
	Bot      string `json:"bot,omitempty"` // stored as its app id
	Chat     string `json:"chatId,omitempty"`
	Dir      string `json:"workingDir,omitempty"`
	Prompt   string `json:"prompt,omitempty"`
	Workflow string `json:"workflow,omitempty"` // runs in place of a turn
	// Mention lists the people whom the answer mentions. They are stored as open_ids.
	Mention []string `json:"mention,omitempty"`

	Filters    []string `json:"filters,omitempty"`
	EveryEvent bool     `json:"everyEvent,omitempty"` // also those that are routine, such as a CI run that passed
	GroupBy    string   `json:"groupBy,omitempty"`    // the fields that are the same in an incident's repeats
	IDField    string   `json:"idField,omitempty"`    // the field that is the same in a delivery's retries
	IgnoreIDs  bool     `json:"ignoreIds,omitempty"`  // for a sender that gives different events one id
	Headers    []string `json:"headers,omitempty"`    // that the agent sees too
	// Investigations is how many may start in 10 minutes. 0 means 5.
	Investigations int `json:"investigations,omitempty"`

	// AllowChats are further chats that an event may name, or in which a topic may own its branch.
	AllowChats []string `json:"allowChats,omitempty"`
	// AllowSessions lets the sender continue a topic in those chats, and wait for the answer.
	AllowSessions bool    `json:"allowSessions,omitempty"`
	Verify        Verify  `json:"verify,omitempty"`
	Signing       Signing `json:"signing,omitzero"`
	Paused        bool    `json:"paused,omitempty"`
}

// Webhook is a webhook without its secret.
type Webhook struct {
	ID string `json:"id"`
	Spec
	BotName string    `json:"botName"`
	Created time.Time `json:"created"`
	// Refused counts the requests since the daemon's start that were turned away, and so are not among the deliveries.
	Refused Refusals `json:"refused,omitzero"`
}

// Is reports whether ref is the webhook's id or name.
func (h Webhook) Is(ref string) bool {
	ref = strings.TrimSpace(ref)
	return h.ID == ref || strings.EqualFold(h.Name, ref)
}

// Refusals are kept only in memory.
type Refusals struct {
	Count  int       `json:"count"`
	Last   time.Time `json:"last"`
	Status int       `json:"status"` // of the last
}

// Address is told only when its secret is made.
type Address struct {
	ID string `json:"id"`
	// URL ends in the Secret, unless the webhook takes only signatures.
	URL    string `json:"url"`
	Secret string `json:"secret"`
}

// Ref names a webhook.
type Ref struct {
	ID string `json:"id"`
}

// Change replaces a webhook's whole Spec.
type Change struct {
	ID string `json:"id"`
	Spec
}

// Sample is an event to try a webhook with. Without a Body it is one of ours, which no filter drops.
type Sample struct {
	ID     string `json:"id"`
	Body   string `json:"body,omitempty"`
	Event  string `json:"event,omitempty"`  // GitHub's name for it
	DryRun bool   `json:"dryRun,omitempty"` // say what would come of it, and store nothing
}

// Query narrows the list of deliveries.
type Query struct {
	Webhook string `json:"webhook,omitempty"`
	Limit   int    `json:"limit,omitempty"` // 0 means 50
}

// Prompt opens a topic in Chat, or continues that of Session.
type Prompt struct {
	Prompt  string   `json:"prompt"`
	Bot     string   `json:"bot,omitempty"`
	Chat    string   `json:"chatId,omitempty"`
	Session string   `json:"sessionId,omitempty"`
	Dir     string   `json:"workingDir,omitempty"`
	Title   string   `json:"title,omitempty"`
	Mention []string `json:"mention,omitempty"`
	Guest   bool     `json:"guest,omitempty"` // the prompt holds somebody else's words, so it runs confined
	// Key makes a repeat do nothing but report on the first. Request does the same for one command that calls again.
	Key     string `json:"key,omitempty"`
	Request string `json:"requestId,omitempty"`
	Wait    bool   `json:"wait,omitempty"` // for the turn's end, and not only for the topic
}

// Delivery is one event, and what has come of it.
type Delivery struct {
	ID       string    `json:"id"`
	Webhook  string    `json:"webhookId,omitempty"`
	Source   string    `json:"source"` // the name of its webhook or listener, or "trigger"
	Received time.Time `json:"received"`
	Title    string    `json:"title"`
	State    State     `json:"state"`
	Note     string    `json:"note,omitempty"` // why it is in that state
	NoteZh   string    `json:"noteZh,omitempty"`
	Retries  int       `json:"retries,omitempty"` // how often the sender has sent it again

	App     string `json:"larkAppId"`
	Chat    string `json:"chatId,omitempty"`
	Root    string `json:"rootMessageId,omitempty"`
	Session string `json:"sessionId,omitempty"`
	Run     string `json:"runId,omitempty"`
	// Answer is whole for a caller that waited, and otherwise only its beginning.
	Answer string `json:"answer,omitempty"`
	// Duplicate tells a caller that an earlier request made this delivery.
	Duplicate bool `json:"duplicate,omitempty"`
}

// State is what has come of a Delivery.
type State string

// The states. Only the first two change again, and Summed if somebody asks for an investigation.
const (
	Accepted State = "accepted" // stored; its topic is not open yet
	Running  State = "running"
	Answered State = "answered"
	Failed   State = "failed"
	Stopped  State = "stopped"
	Started  State = "workflow" // its run tells the rest
	Repeated State = "repeat"   // counted on its incident's card
	Resolved State = "resolved"
	Filtered State = "filtered"
	Ignored  State = "ignored"
	Summed   State = "summed" // in a storm's card
)
