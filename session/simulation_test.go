package session

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

var onlySeed = flag.Uint64("seed", 0, "run only this schedule of the simulation, and print its outputs")

const schedules = 10_000

func TestEveryMessageIsSubmittedAtMostOnceAndSettledExactlyOnce(t *testing.T) {
	t.Parallel()
	for seed := uint64(1); seed <= schedules; seed++ {
		if *onlySeed != 0 && seed != *onlySeed {
			continue
		}
		s := newSimulation(seed)
		if err := s.run(); err != nil || *onlySeed != 0 {
			t.Fatalf("schedule %d (rerun with -seed=%[1]d): %v\n%s", seed, err, strings.Join(s.trace, "\n"))
		}
	}
}

// bugs are planted at the seams between the core, the driver and the CLI. The zero value has none.
type bugs struct {
	afterCrash func(*simTopic)
	// Each of these takes out one mechanism.
	queueDiesUnnoticed, refusalsUnread, screenBelieved, queueOutOfReach, guestsTrusted bool
}

func TestTheSimulationCatchesPlantedBugs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		bugs
		want string
	}{
		"typing again after a crash": {bugs{afterCrash: func(t *simTopic) {
			if m := t.core.Queue.First(atStage(bridge.Entering)); m != nil {
				m.Stage, t.pasted.last = bridge.Waiting, pasted{}
			}
		}}, "twice"},
		"losing the cursor": {bugs{afterCrash: func(t *simTopic) { t.core.Cursor = nil }}, "the topic heard"},
		"losing waiting messages": {bugs{afterCrash: func(t *simTopic) {
			t.core.Queue.Remove(func(m bridge.Message) bool { return !isSubmitted(m) })
		}}, "settled 0 times"},
		"cutting off what the CLI had only queued": {bugs{queueDiesUnnoticed: true}, "never ran"},
		"forgetting a paste that is on its way":    {bugs{afterCrash: func(t *simTopic) { t.pasted.last = pasted{} }}, "garbled"},
		"overlooking a refusal":                    {bugs{refusalsUnread: true}, "not told why"},
		"believing any text on the screen":         {bugs{refusalsUnread: true, screenBelieved: true}, "answers something else"},
		"typing a guest's message unconfined":      {bugs{guestsTrusted: true}, "ran unconfined"},
		"leaving a recall in the CLI's queue":      {bugs{queueOutOfReach: true}, "in good time"},
	} {
		caught := false
		for seed := uint64(1); seed <= schedules && !caught; seed++ {
			s := newSimulation(seed)
			s.bugs = c.bugs
			err := s.run()
			caught = err != nil && strings.Contains(err.Error(), c.want)
		}
		if !caught {
			t.Errorf("no schedule noticed the bug of %s", name)
		}
	}
}

// simulation plays one random schedule against two topics whose CLIs share a directory.
type simulation struct {
	*rand.Rand
	now         time.Time
	transcripts map[string][]bridge.Event
	topics      []*simTopic
	// gentle schedules harm only the daemon, so every message must get its answer.
	gentle bool
	remote bool // jobs and results travel as JSON, as if the driver were another process
	shared bool // guests write too, and the sandbox may fail
	calm   bool // no more faults: everything must now come to rest
	bugs
	trace []string
}

// simTopic plays the actor and the store for one core.
type simTopic struct {
	*simulation
	name       string
	core       *core
	cli        *simCLI
	reader     *simCursor // the driver's position, which a crash loses
	checkpoint []byte
	pasted     memoryNote
	dying      bool // the daemon is killed in the middle of the running job
	submitted  []bridge.Message
	stories    map[string]*story // by token
	heard      []Output
	received   []string // the tokens that a CLI took up, in order
	garbled    error    // a prompt was not one whole envelope
	finished   []string // the answers that a CLI recorded
}

// story is what really became of a message, against which the topic's account is checked.
type story struct {
	text      string // as stored
	taken     string // as the CLI took it up, if it did
	inDoubt   bool   // it left the input box, and no CLI recorded it anywhere
	refusable bool   // the user's hook refuses it
	refused   bool   // the CLI has recorded that
	change    bridge.Change
	// overdue means that the CLI kept it queued, with nothing in the way, for seconds after that change.
	overdue bool
	// A guest's may be allowed by an operator, and overtaken while it waits for one.
	allowed, petitioned, unconfined bool
	since                           time.Time
}

type memoryNote struct{ last pasted }

func (n *memoryNote) get() pasted { return n.last }

func (n *memoryNote) set(last pasted) error { n.last = last; return nil }

type simCheckpoint struct {
	State state
	Info  Info
}

func newSimulation(seed uint64) *simulation {
	s := &simulation{
		Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1_800_000_000, 0), transcripts: map[string][]bridge.Event{},
	}
	s.gentle, s.remote, s.shared = s.chance(40), seed%20 == 0, seed%4 == 1
	traits := adapters.Traits{TypeAhead: s.chance(70), InjectsContext: true, Settle: 2 * time.Second}
	for _, name := range []string{"A", "B"} {
		topic := &simTopic{simulation: s, name: name, core: &core{traits: traits}, stories: map[string]*story{}}
		topic.core.Queue.Name = name
		topic.commit()
		s.topics = append(s.topics, topic)
	}
	return s
}

func (s *simulation) chance(percent int) bool { return s.IntN(100) < percent }

func (s *simulation) fault(percent int) bool { return !s.calm && s.chance(percent) }

func (s *simulation) run() error {
	for range 20 + s.IntN(40) {
		topic := s.topics[s.IntN(len(s.topics))]
		topic.disturb()
		s.tick(time.Duration(s.IntN(150)) * time.Millisecond)
	}
	s.calm = true
	for range 1000 {
		resting := true
		for _, topic := range s.topics {
			resting = topic.help() && resting
		}
		if resting {
			return errors.Join(s.topics[0].verify(), s.topics[1].verify())
		}
		s.tick(pollBusy)
	}
	return errors.New("the sessions never came to rest")
}

func (s *simulation) tick(elapsed time.Duration) {
	s.now = s.now.Add(elapsed)
	for _, topic := range s.topics {
		if topic.cli != nil {
			topic.cli.work()
		}
		for range 1 + s.IntN(3) {
			topic.step()
		}
	}
}

// disturb is whatever people and machines do.
func (t *simTopic) disturb() {
	switch roll := t.IntN(100); {
	case roll < 35:
		t.submit("")
	case roll < 40:
		t.submit("/clear")
	case roll < 45:
		t.admit() // a wake-up that was doubled
	case roll < 55:
		t.crash()
	case roll < 65 && t.cli != nil:
		t.cli.local()
	case roll >= 86 && t.shared:
		t.operate()
	case t.gentle:
	case roll < 70:
		t.note("stop")
		t.core.command(Stop{}, func(error) {}, t.now)
	case roll < 72:
		t.core.command(Restart{}, func(error) {}, t.now)
	case roll < 76 && t.cli != nil:
		t.cli.die()
	case roll < 86 && len(t.submitted) > 0:
		t.change(t.submitted[max(0, len(t.submitted)-1-t.IntN(3))])
	}
}

// operate is an operator who rules on a guest's message, or changes the workspace.
func (t *simTopic) operate() {
	if len(t.core.Petitions) > 0 {
		t.rule([]Verdict{Allow, Confine, Deny}[t.IntN(3)])
	} else if !t.gentle {
		change := []Reconfigure{func(w *Workspace) { w.Confined = false }, func(w *Workspace) { w.Model += "+" }}[t.IntN(2)]
		t.core.command(change, func(error) {}, t.now)
	}
}

func (t *simTopic) rule(verdict Verdict) {
	p := t.core.Petitions[slices.Min(slices.Collect(maps.Keys(t.core.Petitions)))]
	if verdict == Deny && t.gentle || verdict == Confine && p.Obstacle == HasWork {
		verdict = Allow // the verdict has no way to tell work that was given up from work that was lost
	}
	t.stories[p.Message.Token].allowed = t.stories[p.Message.Token].allowed || verdict == Allow
	t.core.command(Rule{Petition: p.ID, Obstacle: p.Obstacle, Verdict: verdict}, func(error) {}, t.now)
}

// change recalls or edits a message. The chat learns that it worked only once it is checkpointed.
func (t *simTopic) change(m bridge.Message) {
	story := t.stories[m.Token]
	if story.change != "" || m.Command != "" || !slices.ContainsFunc(slices.Concat(t.core.Queue.Messages, t.core.Held), hasToken(m.Token)) {
		return
	}
	var command Command = Withdraw{Ref: m.Ref}
	if story.change, story.since = bridge.Recalled, t.now; t.chance(50) {
		story.change, command = bridge.Edited, Edit{Ref: m.Ref, Input: Input{Origin: m.Origin, Text: "as edited"}}
	}
	t.note("%s is %s", m.Token, story.change)
	t.core.command(command, func(error) {}, t.now)
	t.core.conclude()
	t.commit()
}

func (t *simTopic) submit(command string) {
	n := len(t.submitted)
	token := fmt.Sprintf("bmx-%saaaaaaa%c%c", strings.ToLower(t.name), 'a'+n/26, 'a'+n%26)
	t.submitted = append(t.submitted, bridge.Message{
		Origin: bridge.Origin{Ref: token, Title: token, Guest: t.shared && t.chance(30)}, Token: token, Key: fmt.Sprintf("%04d", n), Command: command,
	})
	t.stories[token] = &story{text: strings.Repeat("a line\n", t.IntN(2)*t.IntN(12)) + "the end", refusable: !t.gentle && t.chance(10)}
	t.admit()
}

func (t *simTopic) admit() {
	fresh := slices.DeleteFunc(slices.Clone(t.submitted), func(m bridge.Message) bool { return m.Key <= t.core.Admitted })
	t.core.admit(fresh, t.now)
}

// help is a person who clears the way, and reports whether nothing is left to do.
func (t *simTopic) help() bool {
	if t.core.Halted {
		t.core.command(Restart{}, func(error) {}, t.now)
	}
	if len(t.core.Petitions) > 0 {
		t.rule(Allow)
	}
	if t.cli != nil {
		t.cli.draft = false
	}
	return t.core.Queue.Idle() && len(t.core.Held) == 0 && t.core.info.Next == nil && t.core.running == nil && !t.core.filesDue && (t.cli == nil || t.cli.resting()) &&
		(t.core.Process == nil || t.core.upToDate && !t.core.screenDue)
}

// step is one round of the actor's loop, which a crash may cut at each of its seams.
func (t *simTopic) step() {
	if work := t.core.running; work != nil {
		var r result
		if t.remote {
			r = sent(t.do(sent(work)))
		} else {
			r = t.do(work)
		}
		if t.dying || t.fault(4) {
			t.crash() // the job is done, and nobody knows
			return
		}
		if m := t.core.Queue.First(atStage(bridge.Queued)); m != nil && t.queueDiesUnnoticed && r.Seen != nil && r.Seen.End != nil {
			m.Stage = bridge.Running
		}
		t.core.finish(r, t.now)
	}
	before := t.core.info
	t.core.trustGuests = t.guestsTrusted
	t.core.arrange(t.now)
	work := t.core.next(t.now)
	t.core.conclude()
	if t.core.mustCommit(work) || before.Status != t.core.info.Status || before.Workspace != t.core.info.Workspace {
		if t.fault(3) {
			t.crash() // or the disk refuses the checkpoint
			return
		}
		t.commit()
	}
	t.core.effects = effects{}
	if t.fault(3) {
		t.crash()
	}
}

func (t *simTopic) commit() {
	t.checkpoint, _ = json.Marshal(simCheckpoint{t.core.state, t.core.info})
	t.heard = append(t.heard, t.core.outputs...)
	for _, out := range t.core.outputs {
		if p, ok := out.(Petition); ok {
			t.stories[p.Message.Token].petitioned = true
		}
		if view, ok := out.(View); ok {
			t.note("card %s %s", view.Turn, view.Status)
		} else {
			t.note("%T %v", out, out)
		}
	}
	for _, input := range t.core.edits {
		t.stories[input.Token].text = input.Text
	}
	t.core.effects = effects{}
}

func (t *simTopic) crash() {
	t.note("crash")
	var saved simCheckpoint
	_ = json.Unmarshal(t.checkpoint, &saved)
	t.core, t.reader, t.dying = &core{state: saved.State, info: saved.Info, traits: t.core.traits}, nil, false
	if t.afterCrash != nil {
		t.afterCrash(t)
	}
	t.admit()
}

func (t *simTopic) note(format string, args ...any) {
	if *onlySeed != 0 {
		t.trace = append(t.trace, t.now.Format("04:05.000 ")+t.name+" "+fmt.Sprintf(format, args...))
	}
}
