package workflow

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"botmux/assets/texts"
)

// A play steps through a run by hand, with a clock of its own.
type play struct {
	t   rapid.TB
	s   *State
	now Millis
	Actions
}

func begin(t rapid.TB, data []byte, params string) *play {
	t.Helper()
	def, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	bots := map[string]Bot{}
	for _, node := range def.Nodes {
		bots[node.ID] = Bot{App: node.Bot}
	}
	p := &play{t: t, s: NewState(def, "r"), now: 1000}
	p.add(Event{Type: RunCreated, Payload: Payload{Revision: def.Revision, Bots: bots, Input: json.RawMessage(params)}})
	return p
}

// add records events and all that follows from them.
func (p *play) add(events ...Event) {
	p.t.Helper()
	for ok := true; ok; ok = len(events) > 0 {
		for _, e := range events {
			if _, err := p.s.Append(e, p.now); err != nil {
				p.t.Fatal(err)
			}
		}
		p.Actions = p.s.Next(p.now)
		events = p.Record
	}
}

func (p *play) wait(ms Millis) { p.now += ms; p.add() }

func (p *play) job(node string) Job {
	p.t.Helper()
	i := slices.IndexFunc(p.Jobs, func(j Job) bool { return j.Node.ID == node })
	if i < 0 {
		p.t.Fatalf("%s has no job: %s", node, p.statuses())
	}
	return p.Jobs[i]
}

func (p *play) done(node, output string) {
	p.t.Helper()
	p.add(p.job(node).Done(json.RawMessage(output)))
}

func (p *play) fail(node string, code Code) {
	p.t.Helper()
	p.add(p.job(node).Failed(code.For(texts.Verbatim("x"))))
}

func (p *play) lastGate() Gate { return *p.s.gates[len(p.s.gates)-1] }

func (p *play) decide(gate Gate, approve bool, by, comment string) error {
	e, err := p.s.Decide(Verdict{Gate: gate.ID, Approve: approve, By: Person{ID: by}, Comment: comment}, p.now)
	if err == nil {
		p.add(e)
	}
	return err
}

func (p *play) statuses() string {
	r := p.s.Report()
	text := string(r.Status)
	if r.Error != nil {
		text += fmt.Sprintf("(%s %s)", r.FailedNode, r.Error.Code)
	}
	for _, node := range r.Nodes {
		text += fmt.Sprintf(" %s=%s", node.ID, node.Status)
	}
	return text
}

func (p *play) want(statuses string) {
	p.t.Helper()
	if got := p.statuses(); got != statuses {
		p.t.Fatalf("\n got %s\nwant %s", got, statuses)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func refused(t *testing.T, err error, want texts.Text) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestReadyNodesRunInFileOrderWithinTheLimitsAndOnePerBot(t *testing.T) {
	on := func(id, bot string) string {
		return fmt.Sprintf(`%q:{"type":"subagent","bot":%q,"prompt":"p"}`, id, bot)
	}
	p := begin(t, file(on("z", "1")+","+on("y", "1")+","+on("x", "2")+","+on("w", "3"), `"defaults":{"maxConcurrency":2}`), `{}`)
	p.want("running z=running y=pending x=running w=pending")
	p.done("x", `1`)
	p.want("running z=running y=pending x=succeeded w=running")
	p.done("z", `2`)
	p.done("y", `3`)
	p.done("w", `{"k":4}`)
	equal(t, string(p.s.Report().Output), `{"w":{"k":4},"x":1,"y":3,"z":2}`)
}

func TestAFailureStopsOnlyItsDependants(t *testing.T) {
	p := begin(t, file(`"a":{AGENT,"prompt":"p"},"b":{AGENT,"prompt":"p","depends":["a"]},"c":{AGENT,"prompt":"p"}`), `{}`)
	p.fail("a", WorkerCrashed)
	p.want("running a=failed b=skipped c=running")
	p.done("c", `1`)
	p.want("failed(a WorkerCrashed) a=failed b=skipped c=succeeded")
}

func TestRetriesBackOffAndStopAtTheLimitOrAtAFaultThatIsNotRetryable(t *testing.T) {
	data := file(`"a":{AGENT,"prompt":"p","timeoutMs":50,"retryPolicy":{"maxAttempts":3,"backoff":"exponential","baseMs":100,"factor":3}}`)
	p := begin(t, data, `{}`)
	for i, pause := range []Millis{100, 300} {
		equal(t, p.job("a").ID, fmt.Sprintf("r::work::a::att-%d", i+1))
		equal(t, p.job("a").Deadline, p.now+50)
		p.fail("a", LeaseExpired)
		equal(t, p.Wake, p.now+pause)
		p.wait(pause - 1)
		p.want("running a=retrying")
		p.wait(1)
	}
	p.fail("a", WorkerCrashed)
	p.want("failed(a WorkerCrashed) a=failed")

	p = begin(t, data, `{}`)
	p.fail("a", OutputSchemaViolation)
	p.want("failed(a OutputSchemaViolation) a=failed")
}

func TestOutputIsHeldToItsSchemaAndSize(t *testing.T) {
	data := file(`"a":{AGENT,"prompt":"p","maxOutputBytes":12,"outputSchema":{"$schema":"http://json-schema.org/draft-04/schema#","required":["n"],"properties":{"n":{"type":"integer"}}}}`)
	for output, want := range map[string]string{
		`{"n":123456}`:  "succeeded a=succeeded",
		`{"n":"1"}`:     "failed(a OutputSchemaViolation) a=failed",
		`{"n":1234567}`: "failed(a OutputTooLarge) a=failed",
	} {
		p := begin(t, data, `{}`)
		if prompt := p.job("a").Prompt; !strings.Contains(prompt, OutputOpen) || !strings.Contains(prompt, `"required":["n"]`) {
			t.Errorf("the agent is not told what to return: %s", prompt)
		}
		p.done("a", output)
		p.want(want)
	}
}

func TestReferences(t *testing.T) {
	const output = `{"s":"${params.p}","n":1.50,"t":true,"z":null,"l":[{"k":"v"}]}`
	start := func(prompt string) *play {
		p := begin(t, file(`"a.b":{AGENT,"prompt":"p"},"c":{AGENT,"depends":["a.b"],"prompt":`+prompt+`}`,
			`"params":{"p":{"type":"object"},"unset":{"type":"string"}}`), `{"p":{"q":"Q"}}`)
		p.done("a.b", output)
		return p
	}
	for prompt, want := range map[string]string{
		`"${params.p.q} ${a.b.output.n} ${a.b.output.t} ${a.b.output.z} ${a.b.output.l.0.k} ${run.id} $x {y}"`: "Q 1.50 true null v r $x {y}",
		`"${a.b.output.s}"`:       "${params.p}",
		`{"$ref":"a.b.output.s"}`: "${params.p}",
	} {
		got, _, _ := strings.Cut(start(prompt).job("c").Prompt, "\n")
		equal(t, got, want)
	}
	for _, prompt := range []string{`"${params.unset}"`, `"${params.p}"`, `"${a.b.output.l}"`, `"${a.b.output.l.1}"`, `"${a.b.output.s.length}"`, `{"$ref":"a.b.output.n"}`} {
		start(prompt).want("failed(c InputBindingFailed) a.b=succeeded c=failed")
	}
}

func TestReferencesCannotMultiplyAValueWithoutBound(t *testing.T) {
	p := begin(t, file(`"a":{AGENT,"prompt":"`+strings.Repeat("${params.p}", 5000)+`"}`, `"params":{"p":{"type":"string"}}`), `{"p":"`+strings.Repeat("x", 500_000)+`"}`)
	p.want("failed(a InputBindingFailed) a=failed")
}

func TestAnExecutorsInputIsCheckedOnceResolved(t *testing.T) {
	data := file(`"s":{"type":"hostExecutor","executor":"feishu-reply","unsafeAllowUngated":true,"input":{"$ref":"params.p"}}`, `"params":{"p":{"type":"object"}}`)
	const valid = `"larkAppId":"a","rootMessageId":"om_1","content":"hi"`
	equal(t, begin(t, data, `{"p":{`+valid+`,"replyInThread":true}}`).job("s").Effect, Effect(Message{App: "a", ReplyTo: "om_1", InThread: true, Type: "text", Content: "hi"}))
	for _, input := range []string{`"larkAppId":"a"`, valid + `,"chatId":"oc_1"`, valid + `,"msgType":"post"`} {
		begin(t, data, `{"p":{`+input+`}}`).want("failed(s InputValidationFailed) s=failed")
	}
}

func TestAGateHoldsItsNodeUntilTheFirstDecisionOfAnApprover(t *testing.T) {
	data := file(`"s":{SEND,"humanGate":{GATE,"approvers":["ou_a","ou_b"]}}`)
	p := begin(t, data, `{}`)
	p.want("waiting s=waiting")
	refused(t, p.decide(p.lastGate(), true, "ou_other", ""), texts.WorkflowNotApprover)
	refused(t, p.decide(p.lastGate(), true, "", ""), texts.WorkflowNotApprover)
	equal(t, len(p.Jobs), 0)
	equal(t, p.decide(p.lastGate(), true, "ou_a", ""), nil)
	refused(t, p.decide(p.lastGate(), false, "ou_b", ""), texts.WorkflowGateDecided)
	p.want("running s=running")

	p = begin(t, data, `{}`)
	equal(t, p.decide(p.lastGate(), false, "ou_b", "too long"), nil)
	p.want("failed(s InputValidationFailed) s=failed")
	equal(t, p.s.Report().Error.Message, "rejected by ou_b: too long")
	equal(t, p.s.Report().Error.Text().Zh, "ou_b 已驳回：too long")
}

func TestAGatesDeadline(t *testing.T) {
	for onTimeout, want := range map[string]string{"fail": "failed(s WaitDeadlineExceeded) s=failed", "success": "running s=running"} {
		p := begin(t, file(`"s":{SEND,"humanGate":{GATE,"deadlineMs":500,"onTimeout":"`+onTimeout+`"}}`), `{}`)
		equal(t, p.Wake, p.now+500)
		p.now += 500 // and the click comes before the timer
		refused(t, p.decide(p.lastGate(), true, "ou_a", ""), texts.WorkflowGateTooLate)
		p.add()
		p.want(want)
	}
}

const rework = `"a":{AGENT,"prompt":"[${d.previous.comment}|${a.previous.v}]"},
	"d":{"type":"decision","humanGate":{"stage":"before","prompt":"use ${a.output.v}?","deadlineMs":500}},
	"l":{ENDS,"body":["d","a"],"output":{"from":"a"}}`

func TestALoopFeedsARejectionIntoTheNextRound(t *testing.T) {
	p := begin(t, file(rework), `{}`)
	equal(t, p.job("a").Prompt[:3], "[|]")
	p.done("a", `{"v":"one"}`)
	first := p.lastGate()
	equal(t, p.decide(first, false, "ou_a", "no"), nil)
	equal(t, p.job("a").ID, "r::loop::l.2::work::a::att-1")
	equal(t, p.job("a").Prompt[:8], "[no|one]")
	p.done("a", `{"v":"two"}`)
	equal(t, p.lastGate().Prompt, "use two?")

	refused(t, p.decide(first, true, "ou_a", ""), texts.WorkflowGateDecided)
	p.want("waiting a=succeeded d=waiting l=running")
	equal(t, p.decide(p.lastGate(), true, "ou_a", ""), nil)
	equal(t, string(p.s.Report().Output), `{"v":"two"}`)
	equal(t, string(p.s.Report().Nodes[1].Output), `{"by":"ou_a","comment":"","resolution":"approved"}`)
}

func TestTheWaysALoopFails(t *testing.T) {
	p := begin(t, file(rework), `{}`)
	for range 2 {
		p.done("a", `{"v":1}`)
		equal(t, p.decide(p.lastGate(), false, "ou_a", ""), nil)
	}
	p.want("failed(l LoopMaxIterationsExceeded) a=succeeded d=succeeded l=failed")

	p = begin(t, file(rework), `{}`)
	p.fail("a", WorkerCrashed)
	p.want("failed(l LoopBodyFailed) a=failed d=skipped l=failed")

	p = begin(t, file(rework), `{}`)
	p.done("a", `{"v":1}`)
	p.wait(500)
	p.want("failed(l WaitDeadlineExceeded) a=succeeded d=failed l=failed")

	p = begin(t, file(strings.Replace(rework, `"[${d.previous.comment}|${a.previous.v}]"`, `{"$ref":"d.previous.comment"}`, 1)), `{}`)
	equal(t, p.s.Report().Nodes[0].Error.Code, InputBindingFailed)
}

const retriedSend = `"s":{SEND,"unsafeAllowUngated":true,"retryPolicy":{"maxAttempts":9,"backoff":"fixed","baseMs":100}}`

func TestAnEffectInDoubtIsRetriedWithItsKeyAndItsFirstExpiry(t *testing.T) {
	p := begin(t, file(retriedSend), `{}`)
	key := p.job("s").Key
	equal(t, len(key), 50)
	p.fail("s", ProviderRateLimited) // certainly not sent, so the key's hour has not begun
	p.wait(100)
	inDoubt := p.job("s")
	equal(t, inDoubt.KeyExpiry, p.now.add(FeishuSend.keyLife()))
	for _, code := range []Code{NetworkError, ProviderRateLimited} {
		p.fail("s", code)
		p.wait(100)
		equal(t, p.job("s").Key, key)
		equal(t, p.job("s").KeyExpiry, inDoubt.KeyExpiry)
	}
}

func TestACancelSettlesAnOpenEffectFirst(t *testing.T) {
	for want, settle := range map[string]func(*play){
		"cancelled s=succeeded":                   func(p *play) { p.done("s", `{}`) },
		"cancelled s=cancelled":                   func(p *play) { p.fail("s", ProviderRateLimited) },
		"failed(s UnknownProviderError) s=failed": func(p *play) { p.fail("s", NetworkError) },
	} {
		p := begin(t, file(retriedSend), `{}`)
		p.add(p.s.Cancel(Person{}, "")...)
		p.want("running s=running")
		settle(p)
		p.want(want)
	}
}

func TestACancelStopsAgentsAndClosesGates(t *testing.T) {
	p := begin(t, file(rework+`,"s":{SEND,"humanGate":{GATE}}`), `{}`)
	p.add(p.s.Cancel(Person{}, "")...)
	refused(t, p.decide(p.lastGate(), true, "ou_a", ""), texts.WorkflowGateClosed)
	equal(t, p.job("a").Cancel, true)
	p.add(p.job("a").Cancelled())
	p.want("cancelled a=cancelled d=cancelled l=cancelled s=cancelled")
	equal(t, len(p.s.Cancel(Person{}, "")), 0)
}

func TestAStepOfAWideRunLooksAtFewNodes(t *testing.T) {
	const each = `AGENT,"prompt":"p","humanGate":{GATE,"deadlineMs":9000},"retryPolicy":{"maxAttempts":2,"backoff":"fixed","baseMs":100}`
	p := begin(t, wide(200, each, `"join":{"type":"subagent","bot":"b","prompt":"p","depends":[IDS]}`), `{}`)
	looksAtFew := func() {
		t.Helper()
		if n := len((&planner{State: p.s, now: p.now}).candidates()); n > 2 {
			t.Fatalf("%d nodes are looked at", n)
		}
	}
	for _, gate := range p.s.gates {
		looksAtFew()
		equal(t, p.decide(*gate, true, "ou_a", ""), nil)
	}
	for len(p.Jobs) > 0 {
		looksAtFew()
		p.fail(p.Jobs[0].Node.ID, WorkerCrashed)
	}
	for p.wait(100); len(p.Jobs) > 0; p.done(p.Jobs[0].Node.ID, `1`) {
		looksAtFew()
	}
	equal(t, p.s.Report().Status, Succeeded)
}

func drawGraph(t *rapid.T) []byte {
	nodes, ids := []string{body + `"e":{SEND,"humanGate":{GATE}},"l":{ENDS,"body":["a","e","d"],"output":{"from":"a"}}`}, []string{"l"}
	for i := range rapid.IntRange(0, 6).Draw(t, "nodes") {
		kind := rapid.SampledFrom([]string{`AGENT,"prompt":"p"`, `"type":"subagent","bot":"c","prompt":"p"`, `SEND,"humanGate":{GATE,"deadlineMs":30}`}).Draw(t, "kind")
		depends := Encode(rapid.SliceOfN(rapid.SampledFrom(ids), 0, 2).Draw(t, "depends"))
		ids = append(ids, fmt.Sprint("n", i))
		nodes = append(nodes, fmt.Sprintf(`"n%d":{%s,"depends":%s}`, i, kind, depends))
	}
	return file(strings.Join(nodes, ","), `"defaults":{"maxConcurrency":2,"retryPolicy":{"maxAttempts":2,"backoff":"fixed","baseMs":20,"jitter":true}}`)
}

func TestWhateverHappensARunEndsAndNothingRunsUnapprovedOrEarly(t *testing.T) {
	equal(t, errors.Join(flag.Set("rapid.seed", "7"), flag.Set("rapid.checks", "1000")), nil)
	rapid.Check(t, func(t *rapid.T) {
		p := begin(t, drawGraph(t), `{}`)
		for !p.s.Finished() {
			var moves []func()
			for _, job := range p.Jobs {
				if gate := p.s.step(job.Node).gate; job.Effect != nil && (gate == nil || gate.Resolution != Approved) {
					t.Fatalf("%s runs unapproved", job.ID)
				}
				if slices.ContainsFunc(job.Node.Depends, func(id string) bool { return p.s.step(p.s.def.Node(id)).status != Succeeded }) || len(p.Jobs) > 2 {
					t.Fatalf("%s runs too early: %s", job.ID, p.statuses())
				}
				succeed := func() { p.done(job.Node.ID, `1`) }
				moves = append(moves, succeed, succeed, succeed, func() { p.fail(job.Node.ID, NetworkError) })
			}
			for _, gate := range p.s.gates {
				if gate.Resolution == "" {
					moves = append(moves, func() { _ = p.decide(*gate, rapid.IntRange(0, 3).Draw(t, "approve") < 3, "ou_a", "") })
				}
			}
			if p.Wake != 0 {
				moves = append(moves, func() { p.wait(p.Wake - p.now) })
			}
			if len(moves) == 0 {
				t.Fatalf("stuck: %s", p.statuses())
			}
			if rapid.IntRange(0, 40).Draw(t, "cancel") == 17 {
				moves = []func(){func() { p.add(p.s.Cancel(Person{}, "")...) }}
			}
			moves[rapid.IntRange(0, len(moves)-1).Draw(t, "move")]()
		}
		if r := p.s.Report(); slices.ContainsFunc(r.Nodes, func(n NodeReport) bool { return !n.Status.Finished() }) || (r.Status == Succeeded) != (r.Done == r.Total && p.s.cancel == nil) {
			t.Fatalf("ended as %s", p.statuses())
		}
	})
}
