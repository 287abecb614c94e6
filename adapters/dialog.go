package adapters

import (
	"slices"
	"strings"
)

// A Dialog is something on the CLI's screen that waits for a person.
type Dialog struct {
	// ID names this very request: it changes when what an answer or a key would do changes.
	ID        string     `json:"id"`
	Kind      DialogKind `json:"kind"`
	Tool      string     `json:"tool,omitempty"`
	Detail    string     `json:"detail,omitempty"`   // the exact command, diff, plan, draft or screen
	Language  string     `json:"language,omitempty"` // of Detail, for a code fence
	Questions []Question `json:"questions,omitempty"`
	Offers    []Offer    `json:"offers,omitempty"`
}

// DialogKind says how a Dialog is answered.
type DialogKind string

// The kinds of Dialog.
const (
	Permission DialogKind = "permission" // allow or deny Tool
	Plan       DialogKind = "plan"       // allow or deny the Markdown plan in Detail
	Questions  DialogKind = "questions"  // one answer per question
	Draft      DialogKind = "draft"      // a person's text is in the input box; allowing clears it
	Unknown    DialogKind = "unknown"    // Detail is the screen; only keys answer it
)

// Question is one of the agent's questions. Free text answers it too.
type Question struct {
	Text     string   `json:"text"`
	Options  []Option `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
}

// Option is a ready-made answer to a Question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Decision is a person's answer to a Dialog.
type Decision struct {
	Allow   bool       `json:"allow"`             // true also when Answers are given
	Comment string     `json:"comment,omitempty"` // why not, for the agent
	Answers [][]string `json:"answers,omitempty"` // per question: labels, or free text
	Offer   OfferKind  `json:"offer,omitempty"`   // taken up together with Allow
}

// Asked is a question as the CLIs' question tools spell it in JSON.
type Asked struct {
	Question    string
	Options     []Option
	MultiSelect bool
	Multiple    bool
}

// QuestionsDialog presents what the tool call or request with this id asks.
func QuestionsDialog(id string, asked []Asked) Dialog {
	dialog := Dialog{ID: id, Kind: Questions}
	for _, a := range asked {
		dialog.Questions = append(dialog.Questions, Question{Text: a.Question, Options: a.Options, Multiple: a.MultiSelect || a.Multiple})
	}
	return dialog
}

// For returns the answers to question i, if there are any.
func (d Decision) For(i int) []string {
	if i >= len(d.Answers) {
		return nil
	}
	return d.Answers[i]
}

// Split sorts answers into the indexes of the options chosen, and free text.
func (q Question) Split(answers []string) (chosen []int, text string) {
	var free []string
	for _, answer := range answers {
		if i := slices.IndexFunc(q.Options, func(o Option) bool { return o.Label == answer }); i >= 0 {
			chosen = append(chosen, i)
		} else {
			free = append(free, answer)
		}
	}
	return chosen, strings.Join(free, ", ")
}
