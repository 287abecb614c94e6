// Package workflow is the pure half of durable workflows: it reads and checks a
// [Definition], replays a log of [Event]s into a [State], and says what should
// happen [State.Next]. It does no I/O and reads no clock.
package workflow

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"botmux/assets/texts"
)

// Limits of a definition, and what applies where it names none.
const (
	MaxNodes = 1000
	// MaxValue bounds a prompt or an input once its references are resolved.
	MaxValue = 1 << 20

	maxIDLength        = 100
	defaultConcurrency = 4
	defaultTimeout     = time.Hour
	defaultMaxOutput   = 1 << 20
)

// Self, as a node's bot, names the bot that the run belongs to.
const Self = "@self"

// A Definition is a workflow file that has passed every check.
type Definition struct {
	ID      string
	Version int
	About
	Revision       string // "sha256:" and the hash of the canonical JSON
	Params         []Param
	MaxConcurrency int
	Nodes          []*Node // in file order
	Warnings       Problems
	Source         []byte // strict JSON, which parses to this Definition again

	byID       map[string]*Node
	paramTypes map[string]string // by name
}

// Node returns the node with this id, or nil.
func (d *Definition) Node(id string) *Node { return d.byID[id] }

// CheckChat refuses a run that could not resolve a reference to its chat, or whose approvers would get no card.
func (d *Definition) CheckChat(chat Chat) error {
	for _, node := range d.Nodes {
		if node.Gate != nil && len(node.Gate.Approvers) > 0 && chat.ID == "" {
			return texts.WorkflowNeedsChat.With(memberPath(node.Path(), "humanGate") + ".approvers")
		}
		for _, ref := range node.refs {
			if ref.source == fromRun && ref.path[0] != runID && chat.field(ref.path[0]) == "" {
				return texts.WorkflowNeedsChat.With(ref.at)
			}
		}
	}
	return nil
}

// Kind is a node's type.
type Kind string

// The kinds of Node.
const (
	Subagent     Kind = "subagent"
	HostExecutor Kind = "hostExecutor"
	Loop         Kind = "loop"
	Decision     Kind = "decision"
)

// A Node is one step of a Definition, with the file's defaults filled in.
type Node struct {
	ID   string
	Kind Kind
	About
	Depends []string
	InLoop  string // the loop whose body holds it
	Gate    *HumanGate

	// Of a Subagent or a HostExecutor.
	Retry     RetryPolicy
	Timeout   time.Duration
	MaxOutput int
	Schema    *jsonschema.Resolved

	// Of a Subagent.
	Bot        string
	Prompt     any // a string or a $ref object
	WorkingDir string
	Model      string
	Effort     string
	AllowTools []string
	DenyTools  []string

	// Of a HostExecutor.
	Executor Executor
	Input    any

	// Of a Loop.
	MaxRounds  int
	Body       []string
	Terminator string
	OutputFrom string

	index      int     // in file order
	members    []*Node // of its Body
	needs      int     // how many nodes it waits for, within its loop if it is in one
	dependants []*Node // those that count it among their needs
	refs       []reference
	final      bool // it is outside any loop, and nothing depends on it
}

// HumanGate makes a node wait for a person first.
type HumanGate struct {
	Prompt        any // a string or a $ref object
	Approvers     []string
	Deadline      time.Duration // 0 is none
	PassOnTimeout bool
}

// RetryPolicy says how often, and after how long, a retryable failure is tried again.
type RetryPolicy struct {
	MaxAttempts int
	Base        time.Duration
	Factor      float64 // 1 for a fixed back-off
	Jitter      bool
}

// Param is a declared parameter.
type Param struct {
	Name     string          `json:"name"`
	Type     string          `json:"type"`
	Required bool            `json:"required,omitempty"`
	Default  json.RawMessage `json:"default,omitempty"`
	Format   string          `json:"format,omitempty"`
	About
}

// About says what a workflow, a node or a parameter is for.
type About struct {
	Description   string `json:"description,omitempty"`
	DescriptionZh string `json:"descriptionZh,omitempty"` // takes its place for readers of Chinese
}

// Described returns the description for readers of either language.
func (a About) Described() texts.Text { return inBoth(a.Description, a.DescriptionZh) }

// A Problem is something wrong at one place in a JSON document.
type Problem struct {
	Path    string `json:"path"` // such as $.nodes.draft.depends[0]
	Message string `json:"message"`
}

func (p Problem) String() string { return p.Path + ": " + p.Message }

// Problems is the error of a document with mistakes, one to a line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// ValidID reports whether s can name a workflow, a run or a node, and so a file.
func ValidID(s string) bool {
	return isName(strings.ReplaceAll(s, ".", "_")) && s != "." && !strings.Contains(s, "..")
}

func isName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}
