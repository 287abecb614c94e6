package adapters

// A Dialog is something on the CLI's screen that waits for a person.
type Dialog struct {
	// ID names this very request: it changes when what an answer or a key would do changes.
	ID        string     `json:"id"`
	Kind      DialogKind `json:"kind"`
	Tool      string     `json:"tool,omitempty"`
	Detail    string     `json:"detail,omitempty"`   // the exact command, diff, plan, draft or screen
	Language  string     `json:"language,omitempty"` // of Detail, for a code fence
	Questions []Question `json:"questions,omitempty"`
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
}
