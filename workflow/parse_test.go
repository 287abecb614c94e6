package workflow

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"botmux/assets/examples"
)

// file makes a workflow of nodes, in which AGENT and GATE abbreviate the usual keys.
func file(nodes string, top ...string) []byte {
	nodes = strings.NewReplacer(
		"AGENT", `"type":"subagent","bot":"b"`,
		"GATE", `"stage":"before","prompt":"ok?"`,
		"SEND", `"type":"hostExecutor","executor":"feishu-send","input":{"larkAppId":"b","chatId":"oc_1","content":"hi"}`,
		"ENDS", `"type":"loop","maxIterations":2,"terminate":{"node":"d","via":"humanGate"}`,
	).Replace(nodes)
	return []byte(`{"workflowId":"w","version":1,` + strings.Join(append(top, ""), ",") + `"nodes":{` + nodes + `}}`)
}

func mustParse(t testing.TB, data []byte) *Definition {
	t.Helper()
	def, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return def
}

const (
	body    = `"a":{AGENT,"prompt":"p"},"d":{"type":"decision","depends":["a"],"humanGate":{GATE}},`
	oneLoop = body + `"l":{ENDS,"body":["a","d"],"output":{"from":"a"}}`
)

func TestEachMistakeIsReportedAtItsPath(t *testing.T) {
	for _, c := range []struct{ nodes, want string }{
		{``, `$.nodes: has 0 nodes`},
		{`"a":7`, `$.nodes.a: must be an object, not the number 7`},
		{`"a":{"type":"agent"}`, `$.nodes.a.type: is "agent"`},
		{`"a..b":{AGENT,"prompt":"p"}`, `$.nodes["a..b"]: "a..b" is not an id`},
		{`"a":{"type":"subagent","prompt":"p"}`, `$.nodes.a.bot: is required`},
		{`"a":{AGENT,"prompt":["p"]}`, `$.nodes.a.prompt: must be a string or`},
		{`"a":{AGENT,"prompt":"p","timeoutMs":"60"}`, `$.nodes.a.timeoutMs: must be a number`},
		{`"a":{AGENT,"prompt":"p","timeoutMs":0}`, `$.nodes.a.timeoutMs: is 0`},
		{`"a":{AGENT,"prompt":"p","timeoutMs":1e300}`, `$.nodes.a.timeoutMs: is 1e300`},
		{`"a":{AGENT,"prompt":"p","maxOutputBytes":1.5}`, `$.nodes.a.maxOutputBytes: is 1.5`},
		{`"a":{AGENT,"prompt":"p","retryPolicy":{"maxAttempts":2}}`, `$.nodes.a.retryPolicy.backoff: is required`},
		{`"a":{AGENT,"prompt":"p","outputSchema":{"$ref":"https://example.com/s"}}`, `$.nodes.a.outputSchema: is not a usable`},
		{`"a":{AGENT,"prompt":"p","humanGate":{"stage":"after","prompt":"x"}}`, `$.nodes.a.humanGate.stage: is "after"`},
		{`"a":{AGENT,"prompt":"p","workingDir":"${params.d}"}`, `$.nodes.a.workingDir: cannot hold a reference`},

		{`"s":{SEND}`, `$.nodes.s: has a side effect`},
		{`"s":{SEND,"unsafeAllowUngated":false}`, `$.nodes.s: has a side effect`},
		{`"s":{SEND,"unsafeAllowUngated":"true"}`, `$.nodes.s: has a side effect`},
		{`"s":{SEND,"humanGate":null}`, `$.nodes.s: has a side effect`},
		{`"s":{SEND,"humangate":{GATE}}`, `$.nodes.s: has a side effect`},
		{`"s":{"type":"hostExecutor","executor":"shell","input":{},"humanGate":{GATE}}`, `$.nodes.s.executor: is "shell"`},

		{`"a":{AGENT,"prompt":"p","depends":["x"]}`, `$.nodes.a.depends[0]: there is no node "x"`},
		{`"a":{AGENT,"prompt":"p","depends":["a"]}`, `$.nodes.a.depends[0]: a node cannot depend on itself`},
		{`"a":{AGENT,"prompt":"p","depends":["b"]},"b":{AGENT,"prompt":"p","depends":["a"]}`, `$.nodes.a.depends: forms a cycle: a -> b -> a`},
		{`"a":{AGENT,"prompt":"p","depends":["b"]},"b":{AGENT,"prompt":"p","depends":["a"]}`, `$.nodes: has nowhere to start`},

		{`"a":{AGENT,"prompt":"${}"}`, `$.nodes.a.prompt: "" is not a reference`},
		{`"a":{AGENT,"prompt":"${params.x"}`, `$.nodes.a.prompt: has a "${" that is never closed`},
		{`"a":{AGENT,"prompt":"${b.output}"}`, `$.nodes.a.prompt: "b.output" is not a reference`},
		{`"a":{AGENT,"prompt":"${params.__proto__}"}`, `has the key "__proto__"`},
		{`"a":{AGENT,"prompt":"${params.x}"}`, `$.nodes.a.prompt: refers to the parameter "x"`},
		{`"a":{AGENT,"prompt":"${run.secret}"}`, `$.nodes.a.prompt: "run.secret" is not known`},
		{`"a":{AGENT,"prompt":{"$ref":"b.output.x"}}`, `$.nodes.a.prompt["$ref"]: refers to the node "b"`},
		{`"a":{AGENT,"prompt":{"$ref":"run.id","or":1}}`, `$.nodes.a.prompt.or: is not a known key`},
		{`"a":{AGENT,"prompt":"${a.output.x}"}`, `refers to the node's own output`},
		{`"a":{AGENT,"prompt":"${a.previous.x}"}`, `$.nodes.a.prompt: refers to the round before`},
		{`"s":{"type":"hostExecutor","executor":"feishu-send","humanGate":{GATE},"input":{"k":[1,"${n.output.x}"]}}`, `$.nodes.s.input.k[1]: refers to the node "n"`},

		{`"d":{"type":"decision","humanGate":{GATE}}`, `$.nodes.d: is a decision outside any loop`},
		{`"d":{"type":"decision","humanGate":{GATE,"onTimeout":"success"}}`, `$.nodes.d.humanGate.onTimeout: cannot be "success"`},
		{`"d":{"type":"decision","humanGate":{GATE},"timeoutMs":1}`, `$.nodes.d.timeoutMs: is not a known key`},
		{body + `"l":{ENDS,"body":["a","d"]}`, `$.nodes.l.output: is required`},
		{body + `"l":{ENDS,"body":["a","d"],"output":{"from":"d"}}`, `$.nodes.l.output.from: must be a node of the body`},
		{body + `"l":{ENDS,"body":["a","d"],"output":{"form":"a"}}`, `$.nodes.l.output.form: is not a known key; did you mean "from"?`},
		{body + `"l":{ENDS,"body":["a"],"output":{"from":"a"}}`, `$.nodes.l.body: has 0 decisions`},
		{body + `"l":{ENDS,"body":["a","d","x"]}`, `$.nodes.l.body[2]: there is no node "x"`},
		{body + `"l":{ENDS,"body":["a","d","l"]}`, `$.nodes.l.body[2]: "l" is a loop`},
		{body + `"l":{"type":"loop","maxIterations":1,"terminate":{"node":"a","via":"humanGate"},"body":["a","d"]}`, `$.nodes.l.terminate.node: must be "d"`},
		{oneLoop + `,"m":{ENDS,"body":["a","d"]}`, `$.nodes.m.body[0]: "a" is already in the body of "l"`},
		{oneLoop + `,"z":{AGENT,"prompt":"p","depends":["a"]}`, `$.nodes.z.depends[0]: "a" is in the body of "l"`},
		{body + `"o":{AGENT,"prompt":"p"},"z":{AGENT,"prompt":"p","depends":["o"]},"l":{ENDS,"body":["a","z","d"]}`, `$.nodes.z.depends[0]: "o" is outside the loop`},
		{body + `"z":{AGENT,"prompt":"p","depends":["d"]},"l":{ENDS,"body":["a","z","d"]}`, `$.nodes.z.depends: would never run`},
	} {
		if _, err := Parse(file(c.nodes)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got: %v\nwant: %s", c.nodes, err, c.want)
		}
	}
}

func TestAllMistakesAreReportedTogether(t *testing.T) {
	_, err := Parse([]byte(`{"workflowId":"a/b","params":{"n":{"type":"number","default":"1"}},"nodes":{"a":{"type":"subagent"}}}`))
	var paths []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		path, _, _ := strings.Cut(line, ":")
		paths = append(paths, path)
	}
	if got, want := strings.Join(paths, " "), "$.version $.workflowId $.params.n.default $.nodes.a.bot $.nodes.a.prompt"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDoubtfulThingsAreWarnedAbout(t *testing.T) {
	def := mustParse(t, file(`"a":{AGENT,"prompt":"{{params.p}}","timeoutMS":5,"humanGate":{GATE,"approvers":["Ann"]}},"b":{AGENT,"prompt":"${a.output.x}","toolPolicy":{"allow":[]}},
		"s":{"type":"hostExecutor","executor":"botmux-schedule","humanGate":{GATE},"input":{"rootMessageID":"om_1"}}`))
	for _, want := range []string{
		`$.nodes.a.timeoutMS: is not a known key, and is ignored; did you mean "timeoutMs"?`,
		`$.nodes.b.prompt: refers to "a", which may not have run yet`,
		`$.nodes.b.toolPolicy.allow: is empty`,
		`$.nodes.a.prompt: has "{params.", which stays as it is`,
		`$.nodes.a.humanGate.approvers[0]: matches nobody`,
		`$.nodes.s.input.rootMessageID: is not a known key; did you mean "rootMessageId"?`,
	} {
		if !strings.Contains(def.Warnings.Error(), want) {
			t.Errorf("no warning %q in:\n%v", want, def.Warnings)
		}
	}
}

func TestANodesOwnLimitsWinOverTheDefaults(t *testing.T) {
	def := mustParse(t, file(`"z":{AGENT,"prompt":"p"},"a":{AGENT,"prompt":"p","timeoutMs":5,"retryPolicy":{"maxAttempts":3,"backoff":"exponential","baseMs":10}}`,
		`"defaults":{"timeoutMs":1000,"maxOutputBytes":9,"retryPolicy":{"maxAttempts":2,"backoff":"fixed","baseMs":0}}`))
	z, a := def.Nodes[0], def.Nodes[1]
	if z.ID != "z" || z.Timeout != time.Second || z.Retry != (RetryPolicy{MaxAttempts: 2, Factor: 1}) {
		t.Errorf("z = %+v", z)
	}
	if a.Timeout != 5*time.Millisecond || a.MaxOutput != 9 || a.Retry != (RetryPolicy{MaxAttempts: 3, Base: 10 * time.Millisecond, Factor: 2}) {
		t.Errorf("a = %+v", a)
	}
}

func TestTheRevisionIgnoresHowAFileWasSaved(t *testing.T) {
	clean := mustParse(t, []byte(`{"nodes":{"a":{"bot":"b","prompt":"<p>","type":"subagent"}},"version":1,"workflowId":"w"}`))
	saved := mustParse(t, []byte("\ufeff{ // ours\r\n\"workflowId\": \"w\", \"version\": 1,\r\n\"nodes\": {\"a\": {\"type\": \"subagent\", \"bot\": \"b\", \"prompt\": \"<p>\",},},\r\n}"))
	if want := "sha256:" + hash(clean.Source); clean.Revision != want || saved.Revision != want {
		t.Errorf("revisions %s and %s, want %s", clean.Revision, saved.Revision, want)
	}
}

func chain(n int) []byte {
	nodes := []string{`"n0":{AGENT,"prompt":"p"}`}
	for i := 1; i < n; i++ {
		nodes = append(nodes, fmt.Sprintf(`"n%d":{AGENT,"prompt":"${n0.output.x}","depends":["n%d"]}`, i, i-1))
	}
	return file(strings.Join(nodes, ","))
}

func TestTheNodeLimitIsNamed(t *testing.T) {
	if def := mustParse(t, chain(MaxNodes)); len(def.Warnings) > 0 {
		t.Error(def.Warnings)
	}
	if _, err := Parse(chain(MaxNodes + 1)); err == nil || !strings.Contains(err.Error(), "must have 1 to 1000") {
		t.Errorf("got %v", err)
	}
}

// rehearses checks that every workflow in dir is valid, draws no warning and can run to its end.
func rehearses(t *testing.T, dir fs.FS) {
	names, _ := fs.Glob(dir, "*.workflow.json")
	if len(names) < 2 {
		t.Fatalf("only %v", names)
	}
	for _, name := range names {
		data, _ := fs.ReadFile(dir, name)
		def := mustParse(t, data)
		var args []Argument
		for _, param := range def.Params {
			args = append(args, Argument{Name: param.Name, Value: "x"})
		}
		params, _ := def.Bind(args)
		events, err := def.Rehearse(params, 1)
		if last := events[len(events)-1]; err != nil || last.Type != RunSucceeded || len(def.Warnings) > 0 {
			t.Errorf("%s: %v, ends with %+v, warnings: %v", name, err, last, def.Warnings)
		}
	}
}

func TestTheExamplesRun(t *testing.T) { rehearses(t, examples.Workflows) }

func TestTheWorkflowsInTheManualAndTheSkillRun(t *testing.T) {
	quoted := fstest.MapFS{}
	for i, page := range []string{"../docs/workflows.md", "../assets/skills/botmux-workflow-create/SKILL.md"} {
		text, _ := os.ReadFile(page)
		_, block, _ := strings.Cut(string(text), "```json")
		block, _, _ = strings.Cut(block, "```")
		quoted[fmt.Sprint(i, ".workflow.json")] = &fstest.MapFile{Data: []byte(block)}
	}
	rehearses(t, quoted)
}

// Our files have every key of Node's examples. Those are not ours to ship, and are run too where they lie beside the checkout.
func TestTheFilesOfBotmuxForNodeRunUnchanged(t *testing.T) {
	rehearses(t, os.DirFS("testdata/node"))
	originals := filepath.Join("..", "..", "shared", "cases", "original-files", "workflows")
	if _, err := os.Stat(originals); err == nil {
		rehearses(t, os.DirFS(originals))
	}
}

func TestParameters(t *testing.T) {
	def := mustParse(t, file(`"a":{AGENT,"prompt":"p"}`, `"params":{"s":{"type":"string","required":true,"default":"d"},
		"n":{"type":"number"},"b":{"type":"boolean"},"o":{"type":"object"},"need":{"type":"array","required":true}}`))
	bind := func(words ...string) (json.RawMessage, error) {
		var args []Argument
		for _, word := range words {
			word, isJSON := strings.CutPrefix(word, "json:")
			arg, _ := ParseArgument(word, isJSON)
			args = append(args, arg)
		}
		return def.Bind(args)
	}
	for want, words := range map[string][]string{
		`{"need":[],"s":"d"}`:                                   {"need=[]"},
		`{"b":true,"n":0.5,"need":[1],"s":"a=b"}`:               {"json:need=[1]", "b=YES", "n=.5", "s=a=b"},
		`{"b":false,"n":12345678901234567890,"need":[],"s":""}`: {"need=[]", "b=n", "n=12345678901234567890", "s="},
	} {
		if got, err := bind(words...); string(got) != want {
			t.Errorf("%v: got %s, %v, want %s", words, got, err, want)
		}
	}
	_, err := bind("x=1", "n=Infinity", "b=maybe", "o=[1]", "json:s=7", "s=again")
	for _, want := range []string{"no parameter x", "n must be a number", "b must be true or false", "o must be a JSON object", "s must be a string", "s is given more than once", "need is required"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("no %q in:\n%v", want, err)
		}
	}
}

func TestOutputIsTheLastCompleteBlock(t *testing.T) {
	const prompt = `Answer like <WORKFLOW_OUTPUT>{"example": true}</WORKFLOW_OUTPUT>, please.`
	short := strings.NewReplacer("<<", OutputOpen, ">>", OutputClose)
	for answer, want := range map[string]string{
		`<<1>> no, <<{"b": 2, "a": 9007199254740993}>> done`: `{"a":9007199254740993,"b":2}`,
		`<<1>> and then <<2`:                      `1`,
		"<<\n```json\n[1]\n```\n>>":               `[1]`,
		`<<"I wrote <<x>>">>`:                     short.Replace(`"I wrote <<x>>"`),
		`<<{"example": true}>>`:                   `{"example":true}`,
		prompt + ` <<null>>`:                      `null`,
		`<<1>> <<{oops}>>`:                        `is not JSON`,
		`nothing`:                                 `has no`,
		"> " + prompt:                             `has no`,
		"> " + prompt[:24] + "\n  " + prompt[24:]: `has no`,
	} {
		output, err := Output(short.Replace(answer), prompt)
		if err == nil && string(output) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v, want %s", answer, output, err, want)
		}
	}
}

// FuzzParse also holds that whatever is accepted runs to an end.
func FuzzParse(f *testing.F) {
	f.Add(file(oneLoop + `,"s":{SEND,"depends":["l"],"humanGate":{"stage":"before","prompt":"${l.output.x.0}"}}`))
	f.Add(chain(3))
	names, _ := fs.Glob(examples.Workflows, "*.json")
	for _, name := range names {
		data, _ := examples.Workflows.ReadFile(name)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		def, err := Parse(data)
		if err != nil {
			return
		}
		if again := mustParse(t, def.Source); again.Revision != def.Revision {
			t.Fatal("the frozen copy has another revision")
		}
		events, err := def.Rehearse(nil, 1)
		if last := events[len(events)-1].Type; err != nil || last != RunSucceeded && last != RunFailed {
			t.Fatalf("ends with %s, %v", last, err)
		}
	})
}

func FuzzOutput(f *testing.F) {
	f.Add("ask 好 "+OutputOpen+`{"a":1}`+OutputClose, "ask\n好")
	f.Fuzz(func(t *testing.T, answer, prompt string) {
		if output, err := Output(answer, prompt); err == nil && !json.Valid(output) {
			t.Fatalf("%q is not JSON", output)
		}
	})
}

// wide makes n nodes in all: a last one, and others that need nothing. In last, IDS names those.
func wide(n int, each, last string) []byte {
	var nodes, ids []string
	for i := range n - strings.Count(last, `"type"`) - strings.Count(last, "ENDS") {
		nodes, ids = append(nodes, fmt.Sprintf(`"n%d":{%s}`, i, each)), append(ids, fmt.Sprintf(`"n%d"`, i))
	}
	return file(strings.Join(nodes, ",") + "," + strings.ReplaceAll(last, "IDS", strings.Join(ids, ",")))
}

func BenchmarkCheckAndPlan(b *testing.B) {
	const (
		join = `"join":{"type":"subagent","bot":"b","prompt":"p","depends":[IDS]}`
		loop = `"d":{"type":"decision","humanGate":{GATE}},"l":{ENDS,"body":[IDS,"d"],"output":{"from":"n0"}}`
	)
	for _, n := range []int{MaxNodes / 10, MaxNodes} {
		for shape, data := range map[string][]byte{
			"chain":   chain(n),
			"agents":  wide(n, `AGENT,"prompt":"p"`, join),
			"effects": wide(n, `SEND,"humanGate":{GATE,"deadlineMs":5}`, join),
			"loop":    wide(n, `AGENT,"prompt":"p"`, loop),
		} {
			b.Run(fmt.Sprint(shape, "/", n), func(b *testing.B) {
				for b.Loop() {
					if events, err := mustParse(b, data).Rehearse(nil, 1); err != nil || events[len(events)-1].Type != RunSucceeded {
						b.Fatal("the run did not succeed: ", err)
					}
				}
			})
		}
	}
}
