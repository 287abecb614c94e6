package session

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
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

func TestTheSimulationCatchesPlantedBugs(t *testing.T) {
	t.Parallel()
	for name, plant := range map[string]func(*state){
		"typing again after a crash": func(s *state) {
			for i := range s.Queue.Messages {
				if m := &s.Queue.Messages[i]; m.Stage == bridge.Entering {
					m.Stage = bridge.Waiting
				}
			}
		},
		"losing the cursor":       func(s *state) { s.Cursor = nil },
		"losing waiting messages": func(s *state) { s.Queue.Remove(func(m bridge.Message) bool { return !isSubmitted(m) }) },
	} {
		caught := false
		for seed := uint64(1); seed <= schedules && !caught; seed++ {
			s := newSimulation(seed)
			s.plant = plant
			caught = s.run() != nil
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
	calm   bool // no more faults: everything must now come to rest
	plant  func(*state)
	trace  []string
}

// simTopic plays the actor and the store for one core.
type simTopic struct {
	*simulation
	name       string
	core       *core
	cli        *simCLI
	reader     *simCursor // the driver's position, which a crash loses
	checkpoint []byte
	submitted  []bridge.Message
	heard      []Output
	received   []string // the tokens that reached a CLI, in order
	finished   []string // the answers that a CLI recorded
}

type simCheckpoint struct {
	State state
	Info  Info
}

func newSimulation(seed uint64) *simulation {
	s := &simulation{
		Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1_800_000_000, 0), transcripts: map[string][]bridge.Event{},
		plant: func(*state) {},
	}
	s.gentle = s.chance(40)
	traits := adapters.Traits{TypeAhead: s.chance(70), Settle: 2 * time.Second}
	for _, name := range []string{"A", "B"} {
		topic := &simTopic{simulation: s, name: name, core: &core{traits: traits}}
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
	case t.gentle:
	case roll < 70:
		t.note("stop")
		t.core.command(Stop{}, func(error) {}, t.now)
	case roll < 72:
		t.core.command(Restart{}, func(error) {}, t.now)
	case roll < 74 && len(t.submitted) > 0:
		t.core.command(Withdraw{Ref: t.submitted[t.IntN(len(t.submitted))].Ref}, func(error) {}, t.now)
	case roll < 78 && t.cli != nil:
		t.cli.die()
	}
}

func (t *simTopic) submit(command string) {
	n := len(t.submitted)
	token := fmt.Sprintf("bmx-%saaaaaaa%c%c", strings.ToLower(t.name), 'a'+n/26, 'a'+n%26)
	t.submitted = append(t.submitted, bridge.Message{
		Origin: bridge.Origin{Ref: token}, Token: token, Key: fmt.Sprintf("%04d", n), Command: command,
	})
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
	if t.cli != nil {
		t.cli.draft = false
	}
	return t.core.Queue.Idle() && t.core.running == nil && !t.core.filesDue && (t.cli == nil || t.cli.resting()) &&
		(t.core.Process == nil || t.core.current && !t.core.screenDue)
}

// step is one round of the actor's loop, which a crash may cut at each of its seams.
func (t *simTopic) step() {
	if work := t.core.running; work != nil {
		r := t.do(work)
		if t.fault(4) {
			t.crash() // the job is done, and nobody knows
			return
		}
		t.core.finish(r, t.now)
	}
	before := t.core.info
	work := t.core.next(t.now)
	t.core.conclude()
	if t.core.mustCommit(work) || before.Status != t.core.info.Status {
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
		if view, ok := out.(View); ok {
			t.note("card %s %s", view.Turn, view.Status)
		} else {
			t.note("%T %v", out, out)
		}
	}
}

func (t *simTopic) crash() {
	t.note("crash")
	var saved simCheckpoint
	_ = json.Unmarshal(t.checkpoint, &saved)
	t.plant(&saved.State)
	t.core, t.reader = &core{state: saved.State, info: saved.Info, traits: t.core.traits}, nil
	t.admit()
}

func (t *simTopic) note(format string, args ...any) {
	if *onlySeed != 0 {
		t.trace = append(t.trace, t.now.Format("04:05.000 ")+t.name+" "+fmt.Sprintf(format, args...))
	}
}

func (t *simTopic) verify() error {
	settled, answered, cards := map[string]int{}, map[string]bool{}, map[string]Status{}
	var answers []string
	for _, out := range t.heard {
		switch out := out.(type) {
		case Answer:
			if !strings.HasPrefix(out.Text, t.name) {
				return fmt.Errorf("%s heard another topic's answer %q", t.name, out.Text)
			}
			answers = append(answers, out.Text)
			for _, to := range out.To {
				if settled[to.Ref]++; !strings.Contains(out.Text, to.Ref) {
					return fmt.Errorf("%s was given %q, which answers something else", to.Ref, out.Text)
				}
			}
			// An answer that went out early names only the first of the messages that it covers.
			for _, m := range t.submitted {
				if strings.Contains(out.Text, m.Token) {
					answered[m.Ref] = true
				}
			}
		case Notice:
			for _, to := range out.To {
				settled[to.Ref]++
			}
		case View:
			if last, seen := cards[out.Turn]; seen && !last.Busy() {
				return fmt.Errorf("the card of %s changed after it was finished", out.Turn)
			}
			cards[out.Turn] = out.Status
		}
	}
	for turn, status := range cards {
		if status.Busy() {
			return fmt.Errorf("the card of %s was never finished", turn)
		}
	}
	for _, m := range t.submitted {
		if count := settled[m.Ref]; count > 1 || count == 0 && !answered[m.Ref] {
			return fmt.Errorf("%s was settled %d times", m.Ref, count)
		}
		if t.gentle && m.Command == "" && !answered[m.Ref] {
			return fmt.Errorf("%s got no answer, though only the daemon was harmed", m.Ref)
		}
	}
	if !slices.IsSorted(t.received) || len(slices.Compact(slices.Clone(t.received))) != len(t.received) {
		return fmt.Errorf("the CLI received %v: twice, or out of order", t.received)
	}
	if !slices.Equal(answers, t.finished) {
		return fmt.Errorf("the CLI answered %q, and the topic heard %q", t.finished, answers)
	}
	return nil
}
