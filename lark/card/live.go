package card

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session"
	"botmux/terminal"
)

// What a live card's parts may weigh. Together with its buttons they stay under MaxSize.
const (
	liveTextSize  = 9 << 10
	liveStepsSize = 4 << 10
	maxTitle      = 50
	maxStepDetail = 120
)

// Session draws the cards of one session.
type Session struct {
	Info        session.Info
	Lang        texts.Lang
	Zone        *time.Location // of the times on it; nil is UTC
	TerminalURL string         // the read-only link; empty if there is no web terminal
	NoFigures   bool           // the footer leaves out the model, its context and the cost
}

// Live is the card of the newest turn.
func (s Session) Live(view session.View) Card { return s.live(view, s.lifeButtons()) }

// Earlier is the card of a finished turn once there is a newer one. Only the newest has Restart, Close and the background work.
func (s Session) Earlier(view session.View) Card {
	view.Background = nil
	return s.live(view, nil)
}

// live puts the buttons above the text, which would otherwise push them down as it grows.
func (s Session) live(view session.View, folded []Button) Card {
	var inSight []Button
	var keys Element
	if view.Status.Busy() {
		inSight = append(inSight, s.button(texts.CardStop, s.action(ActionStop).With(ArgTurn, view.Turn), Danger))
		if view.Status != session.Starting {
			keys = s.keys(view.Turn, "")
		}
	}
	if s.TerminalURL != "" {
		inSight, folded = append(inSight, s.openButton()), append([]Button{s.writeLinkButton()}, folded...)
	}
	more := Panel(texts.CardMore.In(s.Lang), Buttons(folded...), keys, Note(s.directory()), s.LinkNote())
	c := s.turn(view)
	c.Body = slices.Concat([]Element{Buttons(inSight...), more}, s.queued(view), c.Body, []Element{s.footer(view)})
	return c
}

// Snapshot is a turn's card without anything to click.
func (s Session) Snapshot(view session.View) Card {
	c := s.turn(view)
	c.Add(Note(s.directory()), s.footer(view))
	return c
}

// Moved is what stays of a turn's card when its session has gone to another chat.
func (s Session) Moved(view session.View) Card {
	c := s.turn(view)
	c.Color = Grey
	c.Add(Note(texts.CardMoved.In(s.Lang)))
	return c
}

func (s Session) turn(view session.View) Card {
	state, color := look(view.Status)
	retry := retryWords(view)
	if retry != (texts.Text{}) {
		state, color = texts.CardRetrying, Yellow
	}
	c := Card{Title: state.In(s.Lang) + " · " + s.cliName(), Subtitle: Line(view.Title, maxTitle), Color: color}
	if view.Local {
		c.Subtitle = strings.TrimSpace(texts.CardLocalTurn.In(s.Lang) + " " + c.Subtitle)
	}
	if task := view.After; task != nil {
		c.Subtitle = TaskEnded(*task, s.Lang)
	}
	c.Summary = strings.TrimSpace(state.In(s.Lang) + " " + c.Subtitle)

	c.Add(Text(retry.In(s.Lang)))
	if view.InLine > 0 {
		c.Add(Text(texts.CardInLine.With(view.InLine).In(s.Lang)))
	}
	if view.Awaits != (texts.Text{}) {
		c.Add(Text(view.Awaits.In(s.Lang)))
	}
	tasks := Text(Tasks(view.Background, s.Lang))
	lists := Card{Body: append(s.queued(view), tasks)}.Size() - Card{}.Size() // these take their room from the text
	text, shortened := tail(view.Text, max(liveTextSize-lists, liveTextSize/8))
	if shortened {
		c.Add(Note(texts.CardShortened.In(s.Lang)))
	}
	c.Add(trusted(text), s.steps(view), tasks)
	return c
}

func (s Session) cliName() string { return Line(cmp.Or(s.Info.CLIName, s.Info.CLI, "CLI"), maxTitle) }

func look(status session.Status) (texts.Text, Color) {
	switch status {
	case session.Starting:
		return texts.CardStarting, Yellow
	case session.Working:
		return texts.CardWorking, Blue
	case session.NeedsInput:
		return texts.CardNeedsInput, Orange
	case session.Limited:
		return texts.CardLimited, Yellow
	case session.Failed:
		return texts.CardFailed, Red
	case session.Stopped, session.Closed:
		return texts.CardStopped, Grey
	default:
		return texts.CardReady, Green
	}
}

// steps folds away the newest steps that fit. Its title names the one that is running.
func (s Session) steps(view session.View) Element {
	var lines []string
	weight := 0
	for _, step := range slices.Backward(view.Steps) {
		line := stepMark(step.State) + " **" + Escape(Line(step.Tool, maxTitle)) + "** " + Escape(Line(step.Detail, maxStepDetail))
		if weight += weigh(line); weight > liveStepsSize {
			break
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	total := view.Earlier + len(view.Steps)
	if earlier := total - len(lines); earlier > 0 {
		lines = append(lines, grey(texts.CardEarlierSteps.With(earlier).In(s.Lang)))
	}
	slices.Reverse(lines)

	title := texts.CardSteps.With(total).In(s.Lang)
	if n := len(view.Steps); n > 0 && view.Status.Busy() && view.Steps[n-1].State == bridge.StepRunning {
		title += " · " + Line(view.Steps[n-1].Tool+" "+view.Steps[n-1].Detail, maxTitle)
	}
	return Panel(title, trusted(strings.Join(lines, "\n")))
}

func stepMark(state bridge.StepState) string {
	switch state {
	case bridge.StepDone:
		return "✅"
	case bridge.StepFailed:
		return "❌"
	default:
		return "⏳"
	}
}

type keyCap struct {
	label string
	key   terminal.Key
}

func keyCaps() []keyCap {
	return []keyCap{
		{"Esc", terminal.Escape}, {"Enter", terminal.Enter}, {"Tab", terminal.Tab}, {"Space", terminal.Space},
		{"↑", terminal.Up}, {"↓", terminal.Down}, {"←", terminal.Left}, {"→", terminal.Right}, {"Ctrl+C", terminal.CtrlC},
	}
}

// ReadKey returns the key of an ActionKey, if it is one that cards offer.
func ReadKey(action Action) (terminal.Key, bool) {
	key := terminal.Key(action.Args[ArgKey])
	return key, slices.ContainsFunc(keyCaps(), func(c keyCap) bool { return c.key == key })
}

// keys are tied to the turn and the dialog that the card shows.
func (s Session) keys(turn, dialog string) Element {
	press := s.action(ActionKey).With(ArgTurn, turn).With(ArgDialog, dialog)
	var buttons []Button
	for _, c := range keyCaps() {
		buttons = append(buttons, Button{Label: c.label, Action: press.With(ArgKey, string(c.key))})
	}
	return Buttons(buttons...)
}

func (s Session) action(name string) Action { return Action{Name: name, Session: s.Info.ID} }

func (s Session) button(label texts.Text, action Action, style Style) Button {
	return Button{Label: label.In(s.Lang), Action: action, Style: style}
}

// Controls are the buttons that act on the session as a whole.
func (s Session) Controls() []Button { return append(s.terminalButtons(), s.lifeButtons()...) }

// lifeButtons end or replace the session's CLI.
func (s Session) lifeButtons() []Button {
	if s.Info.Adopted() {
		return []Button{s.button(texts.CardTakeOver, s.action(ActionTakeOver), ""), s.button(texts.CardDisconnect, s.action(ActionDisconnect), "")}
	}
	return []Button{s.button(texts.CardRestart, s.action(ActionRestart), ""), s.button(texts.CardClose, s.action(ActionClose), "")}
}

func (s Session) terminalButtons() []Button {
	if s.TerminalURL == "" {
		return nil
	}
	return []Button{s.openButton(), s.writeLinkButton()}
}

func (s Session) openButton() Button {
	label := texts.CardOpenTerminal
	if _, local := texts.LocalLinkNote(s.TerminalURL); local {
		label = texts.CardOpenLocalTerminal
	}
	return Button{Label: label.In(s.Lang), URL: s.TerminalURL}
}

func (s Session) writeLinkButton() Button {
	return s.button(texts.CardWriteLink, s.action(ActionWriteLink), "")
}

// LinkNote says, if the terminal opens only on this machine, how to see it from elsewhere.
func (s Session) LinkNote() Element {
	note, needed := texts.LocalLinkNote(s.TerminalURL)
	if !needed {
		return Element{}
	}
	return Note(texts.CardUseScreen.With(note).In(s.Lang))
}

// footer shows when a running turn began and not how long it has run, which would cost an update each time.
func (s Session) footer(view session.View) Element {
	var facts []string
	if s.Info.Confined {
		facts = append(facts, texts.CardConfined.In(s.Lang))
	}
	switch {
	case view.Started.IsZero():
	case view.Finished.IsZero():
		facts = append(facts, "⏱ "+texts.CardSince.With(view.Started.In(cmp.Or(s.Zone, time.UTC)).Format(time.TimeOnly+" MST")).In(s.Lang))
	default:
		facts = append(facts, "⏱ "+Duration(view.Finished.Sub(view.Started)))
	}
	if figures := Figures(view.Figures, view.Tokens, s.Lang); figures != "" && !s.NoFigures {
		facts = append(facts, figures)
	}
	if view.Waiting > 0 && view.Status.Busy() {
		facts = append(facts, texts.CardWaiting.With(view.Waiting).In(s.Lang))
	}
	return Note(strings.Join(facts, " · "))
}

func (s Session) directory() string { return "📁 " + Line(s.Info.Where(), maxStepDetail) }

// Duration is how cards show a length of time.
func Duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%.1fk", float64(n)/1000)
}

// Closed is the card of a session that has ended.
func (s Session) Closed() Card {
	c := Card{Subtitle: Line(s.Info.Title, maxTitle), Color: Grey}
	if by := s.Info.ClosedBy.In(s.Lang); by != "" {
		c.Add(Note(by))
	}
	if s.Info.Adopted() {
		c.Title = texts.CardDisconnected.In(s.Lang) + " · " + s.cliName()
		c.Add(Text(texts.CardLeftAlone.In(s.Lang)), Note(s.directory()))
		return c
	}
	c.Title = texts.CardClosed.In(s.Lang) + " · " + s.cliName()
	c.Add(Buttons(s.button(texts.CardResume, s.action(ActionResume), Primary)))
	if s.Info.ResumeCommand != "" {
		c.Add(Text(texts.CardResumeInline.In(s.Lang)), Code("bash", s.Info.ResumeCommand))
	}
	if c.Add(Note(s.directory())); s.Info.Confined {
		c.Add(Note(texts.CardConfined.In(s.Lang)))
	}
	return c
}
