package workflows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/workflow"
)

const (
	previewSize = 1024
	outputSize  = 6 << 10
	maxNodes    = 30
	maxMentions = 30
	maxLine     = 80
)

// A drawing makes the cards of one run.
type drawing struct {
	workflow.Report
	lang texts.Lang
}

func (d drawing) say(text texts.Text) string { return text.In(d.lang) }

func look(status workflow.Status) (icon string, color card.Color, name texts.Text) {
	switch status {
	case workflow.Running:
		return "🔄", card.Blue, workflowRunning
	case workflow.Retrying:
		return "🔁", card.Blue, workflowRetrying
	case workflow.Waiting:
		return "✋", card.Orange, workflowWaiting
	case workflow.Succeeded:
		return "✅", card.Green, workflowSucceeded
	case workflow.Failed:
		return "❌", card.Red, workflowFailed
	case workflow.Cancelled:
		return "⏹️", card.Grey, workflowCancelled
	case workflow.Skipped:
		return "⏭️", card.Grey, workflowSkipped
	default:
		return "⬜", card.Grey, workflowPending
	}
}

func statusText(status workflow.Status) texts.Text {
	_, _, name := look(status)
	return name
}

func (d drawing) action(name string) card.Action { return card.Action{Name: name}.With(argRun, d.ID) }

func (d drawing) cancelButton() card.Button {
	return card.Button{Label: d.say(workflowCancelRun), Action: d.action(actionCancel)}
}

func (d drawing) progress() card.Card {
	_, color, status := look(d.Status)
	c := card.Card{
		Title: d.say(texts.WorkflowTitle.With(d.Workflow)), Color: color,
		Subtitle: d.say(workflowProgress.With(status, d.Done, d.Total)),
	}
	c.Summary = c.Title + " · " + c.Subtitle
	c.Add(card.Text(d.nodeLines()))
	if d.Status == workflow.Cancelled {
		c.Add(d.by(workflowCancelledBy, d.CancelledBy), card.Text(card.Head(d.CancelReason, previewSize)))
	}
	if !d.Status.Finished() {
		c.Add(card.Buttons(d.cancelButton()))
	}
	c.Add(card.Note(d.ID))
	return c
}

// nodeLines shows a long workflow from the first node that has not succeeded.
func (d drawing) nodeLines() string {
	first := slices.IndexFunc(d.Nodes, func(n workflow.NodeReport) bool { return n.Status != workflow.Succeeded })
	first = max(0, min(first, len(d.Nodes)-maxNodes))
	var lines []string
	for _, node := range d.Nodes[first:min(first+maxNodes, len(d.Nodes))] {
		icon, _, status := look(node.Status)
		words := []string{icon + " " + d.nodeName(node), d.say(status)}
		if node.Kind == workflow.Loop && node.Round > 0 {
			words = append(words, d.say(workflowRoundOf.With(node.Round, node.MaxRounds)))
		}
		if node.Attempts > 1 {
			words = append(words, d.say(workflowAttempt.With(node.Attempts)))
		}
		lines = append(lines, strings.Join(words, " · "))
	}
	if hidden := len(d.Nodes) - len(lines); hidden > 0 {
		lines = append(lines, d.say(texts.AndMore.With(hidden)))
	}
	return strings.Join(lines, "\n")
}

func (d drawing) nodeName(node workflow.NodeReport) string {
	about := d.say(node.Described())
	if about == "" {
		return card.Line(node.ID, maxLine)
	}
	return card.Line(node.ID+": "+about, maxLine)
}

// by shows a phrase about a person, who takes the place of its {@}.
func (d drawing) by(phrase texts.Text, person workflow.Person) card.Element {
	if person.Name == "" && card.IsOpenID(person.ID) {
		return card.Mention(d.say(phrase), person.ID)
	}
	return card.Text(strings.Replace(d.say(phrase), "{@}", d.say(person.Text()), 1))
}

func fitsOnCard(prompt string) bool {
	return card.Card{Body: []card.Element{card.Text(prompt)}}.Size() < card.MaxSize/2
}

func (d drawing) gate(gate workflow.Gate) card.Card {
	node := d.Nodes[slices.IndexFunc(d.Nodes, func(n workflow.NodeReport) bool { return n.ID == gate.Node })]
	c := card.Card{Title: d.say(workflowGateTitle.With(d.Workflow)), Subtitle: d.nodeName(node), Color: card.Orange}
	if gate.Round > 0 {
		c.Subtitle += " · " + d.say(workflowRound.With(gate.Round))
	}
	c.Summary = c.Title
	switch preview := card.Head(gate.Prompt, previewSize); {
	case preview == gate.Prompt:
		c.Add(card.Text(preview))
	case fitsOnCard(gate.Prompt):
		c.Add(card.Text(preview+"…"), card.Panel(d.say(workflowWholeText), card.Text(gate.Prompt)))
	default:
		c.Add(card.Text(preview+"…"), card.Note(d.say(workflowWholeTextAbove)))
	}
	c.Add(card.Rule())
	switch gate.Resolution {
	case "":
		c.Add(d.controls(gate)...)
	case workflow.Approved:
		c.Color = card.Green
		c.Add(d.by(workflowApprovedBy, gate.By), card.Text(gate.Comment))
	case workflow.Rejected:
		c.Color = card.Red
		c.Add(d.by(workflowRejectedBy, gate.By), card.Text(gate.Comment))
	case workflow.Expired:
		c.Color = card.Grey
		c.Add(card.Text(d.say(workflowGateExpired)))
	case workflow.Withdrawn:
		c.Color = card.Grey
		c.Add(card.Text(d.say(workflowGateWithdrawn)))
	}
	return c
}

func (d drawing) controls(gate workflow.Gate) []card.Element {
	decide := func(label texts.Text, action string, style card.Style) card.Button {
		return card.Button{Label: d.say(label), Style: style, Action: d.action(action).With(argGate, gate.ID)}
	}
	comment := card.Input(card.FieldComment, d.say(workflowComment), "")
	form := card.Form("gate", []card.Element{comment},
		decide(workflowApprove, actionApprove, card.Primary), decide(workflowReject, actionReject, card.Danger), d.cancelButton())
	controls := []card.Element{form, d.notify(gate.Approvers...)}
	if gate.Deadline != 0 {
		allowed := gate.Deadline.Time().Sub(gate.Opened.Time()).Round(time.Second)
		controls = append(controls, card.Note(d.say(workflowDeadline.With(span(allowed)))))
	}
	return controls
}

func span(d time.Duration) texts.Text {
	switch {
	case d >= time.Hour && d%time.Hour == 0:
		return workflowHours.With(d / time.Hour)
	case d >= time.Minute && d%time.Minute == 0:
		return workflowMinutes.With(d / time.Minute)
	}
	return workflowSeconds.With(d / time.Second)
}

// notify mentions people, or else whoever started the run.
func (d drawing) notify(people ...string) card.Element {
	if len(people) == 0 {
		people = []string{d.Initiator.ID}
	}
	people = slices.DeleteFunc(slices.Clone(people), func(id string) bool { return !card.IsOpenID(id) })
	return card.Mention("", people[:min(len(people), maxMentions)]...)
}

// hasNews reports whether the run's end needs a new message, since an update notifies nobody.
// It does not if a person has just rejected the run, or if its last steps only send or schedule something.
func (d drawing) hasNews() bool {
	switch d.Status {
	case workflow.Failed:
		return !slices.ContainsFunc(d.Gates, func(g workflow.Gate) bool { return g.Node == d.FailedNode && g.Resolution == workflow.Rejected })
	case workflow.Succeeded:
		return slices.ContainsFunc(d.Nodes, func(n workflow.NodeReport) bool { return n.Final && n.Kind != workflow.HostExecutor })
	default:
		return false
	}
}

func (d drawing) result() card.Card {
	_, color, status := look(d.Status)
	c := card.Card{Title: d.say(texts.WorkflowTitle.With(d.Workflow)), Subtitle: d.say(status), Color: color}
	c.Summary = c.Title + " · " + c.Subtitle
	var language, detail string
	if d.Error != nil {
		c.Add(card.Text(d.say(workflowFailedAt.With(d.FailedNode, cause(d.Error.Code)))))
		detail = d.say(d.Error.Text())
	} else {
		var indented bytes.Buffer
		_ = json.Indent(&indented, d.Output, "", "  ") // a run may have no output
		language, detail = "json", cmp.Or(indented.String(), "null")
	}
	c.Add(card.Code(language, card.Head(detail, outputSize)))
	if len(detail) > outputSize {
		c.Add(card.Note(d.say(workflowSeeWhole.With(d.ID))))
	}
	c.Add(d.notify())
	return c
}

func cause(code workflow.Code) texts.Text {
	switch code {
	case workflow.WorkerCrashed, workflow.AgentStopped, workflow.NobodyToAsk:
		return workflowCauseAgent
	case workflow.LeaseExpired:
		return workflowCauseTimeout
	case workflow.OutputSchemaViolation, workflow.OutputTooLarge:
		return workflowCauseOutput
	case workflow.InputBindingFailed, workflow.InputValidationFailed:
		return workflowCauseInput
	case workflow.WaitDeadlineExceeded:
		return workflowGateExpired
	case workflow.LoopMaxIterationsExceeded:
		return workflowCauseRounds
	case workflow.LoopBodyFailed:
		return workflowCauseBody
	case workflow.ProviderRefused, workflow.ProviderRateLimited, workflow.ProviderUnavailable:
		return workflowCauseRefused
	default:
		return workflowCauseUnknown
	}
}
