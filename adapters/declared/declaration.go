// Package declared adapts a CLI from a declaration in JSON: how to launch it,
// read its screen, type into it and, optionally, read its transcript.
package declared

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// What arguments and paths may hold, to be filled in at a launch.
const (
	conversationMark = "{conversation}"
	modelMark        = "{model}"
	effortMark       = "{effort}"
	instructionsMark = "{instructions}"
	attachmentsMark  = "{attachments}"
	directoryMark    = "{directory}"
	filesMark        = "{files}"
	inheritedMark    = "{inherited}"
)

type declaration struct {
	Name             string                     `json:"name"`
	Command          string                     `json:"command"`
	Args             []string                   `json:"args"`
	NewArgs          []string                   `json:"newArgs"`
	ResumeArgs       []string                   `json:"resumeArgs"`
	ForkArgs         []string                   `json:"forkArgs"`
	ModelArgs        []string                   `json:"modelArgs"`
	EffortArgs       []string                   `json:"effortArgs"`
	Efforts          []string                   `json:"efforts"`
	ModeArgs         map[adapters.Mode][]string `json:"modeArgs"`
	BypassArgs       []string                   `json:"bypassArgs"`
	InstructionsArgs []string                   `json:"instructionsArgs"`
	AttachmentsArgs  []string                   `json:"attachmentsArgs"`
	ResetArgs        []string                   `json:"resetArgs"`
	AskCommands      []string                   `json:"askCommands"`
	Commands         map[string]string          `json:"commands"`
	Files            map[string][]string        `json:"files"` // by name, their lines
	HomeVars         homeVars                   `json:"homeVars"`
	Defaults         defaults                   `json:"defaults"`
	Env              map[string]string          `json:"env"`
	ResumeFailures   []string                   `json:"resumeFailures"`
	Screen           screenRules                `json:"screen"`
	Typing           typing                     `json:"typing"`
	Transcript       *transcript                `json:"transcript"`
	Sandbox          *sandbox                   `json:"sandbox"`
}

type screenRules struct {
	Ready       pattern `json:"ready"`
	Busy        pattern `json:"busy"`
	Retry       pattern `json:"retry"`
	Done        pattern `json:"done"`
	Background  pattern `json:"background"`
	Dialog      pattern `json:"dialog"`
	Prompt      pattern `json:"prompt"`
	Box         pattern `json:"box"`
	Remove      pattern `json:"remove"`
	Placeholder pattern `json:"placeholder"`
	Folded      pattern `json:"folded"`
	Permission  struct {
		Begins pattern `json:"begins"`
		Shows  pattern `json:"shows"`
		Allow  press   `json:"allow"`
		Deny   press   `json:"deny"`
		// Offers are further choices, each of which must last only for the session.
		Offers []struct {
			Kind  adapters.OfferKind `json:"kind"`
			Shows pattern            `json:"shows"`
			Press press              `json:"press"`
		} `json:"offers"`
	} `json:"permission"`
	Startup []struct {
		Shows pattern      `json:"shows"`
		Press terminal.Key `json:"press"`
	} `json:"startup"`
}

func (r screenRules) declaresBox() bool { return r.Prompt.Regexp != nil || r.Box.Regexp != nil }

type typing struct {
	Newline      terminal.Key `json:"newline"` // if set, lines are typed and not pasted
	LineDelayMs  int          `json:"lineDelayMs"`
	EnterDelayMs int          `json:"enterDelayMs"`
	PasteBytes   int          `json:"pasteBytes"`
	Dismiss      terminal.Key `json:"dismiss"` // closes the suggestions below a command
	Interrupt    terminal.Key `json:"interrupt"`
	Clear        terminal.Key `json:"clear"`
}

// A pattern is a regular expression in which ^ and $ mean a row's ends. The zero pattern matches nothing.
type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	if len(text) > 0 {
		p.Regexp, err = regexp.Compile("(?m)" + string(text))
	}
	return err
}

func (p pattern) matches(text string) bool { return p.Regexp != nil && p.MatchString(text) }

// A press is a key's name, or one character to type.
type press string

func (p press) step() adapters.Step {
	if len(p) == 1 {
		return adapters.Step{Type: string(p)}
	}
	return adapters.Step{Keys: []terminal.Key{terminal.Key(p)}}
}

//go:embed builtin/*.json
var builtin embed.FS

// Builtin returns the CLIs that botmux itself declares.
func Builtin() adapters.Set {
	declarations := map[string]json.RawMessage{}
	entries, _ := builtin.ReadDir("builtin")
	for _, entry := range entries {
		declarations[strings.TrimSuffix(entry.Name(), ".json")], _ = builtin.ReadFile("builtin/" + entry.Name())
	}
	set, err := Load(declarations)
	if err != nil {
		panic(err)
	}
	return set
}

// Load returns an adapter for each sound declaration, by its id, and an error that tells of the others.
func Load(declarations map[string]json.RawMessage) (set adapters.Set, err error) {
	for _, id := range slices.Sorted(maps.Keys(declarations)) {
		d, fault := parse(declarations[id])
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("the CLI %q in \"clis\" is left out: %w", id, fault))
			continue
		}
		d.Name = cmp.Or(d.Name, id)
		set = append(set, &adapter{id: id, declaration: d})
	}
	return set, err
}

func parse(text []byte) (d declaration, err error) {
	d.Typing = typing{EnterDelayMs: 200, Interrupt: terminal.Escape, Clear: terminal.CtrlC}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return d, explain(err)
	}
	if d.Screen.Folded.Regexp == nil {
		d.Screen.Folded.Regexp = regexp.MustCompile(`(?i)\[pasted [^\]]*\]`)
	}
	if d.Screen.Dialog.Regexp == nil {
		d.Screen.Dialog.Regexp = regexp.MustCompile(`(?mi)^[│ ]*[❯›→●] *1\. |[(\[]y/n[)\]]`)
	}
	if d.Transcript != nil {
		d.Transcript.homes = d.HomeVars
	}
	return d, d.check()
}

// explain rewords an error of the JSON decoder for somebody who does not know Go.
func explain(err error) error {
	wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	if !mistyped {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	want := "an object: { ... }"
	switch t := wrong.Type; {
	case t.Kind() == reflect.String, t == reflect.TypeFor[pattern](), t == reflect.TypeFor[whole]():
		want = "a text in quotes"
	case t.Kind() == reflect.Int:
		want = "a whole number"
	case t.Kind() == reflect.Slice:
		want = "a list: [ ... ]"
	}
	if wrong.Field == "" {
		return fmt.Errorf("it must be %s", want)
	}
	return fmt.Errorf("a value of %q must be %s", wrong.Field, want)
}

func (d declaration) check() error {
	var faults []string
	need := func(ok bool, fault string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Sprintf(fault, args...))
		}
	}
	marked := func(field string, args []string, mark string) {
		need(len(args) == 0 || mentions(args, mark), "%q must hold %s", field, mark)
	}
	key := func(field string, key terminal.Key) {
		need(slices.Contains(terminal.Keys(), key), "%q is %q, which is none of the keys %v", field, key, terminal.Keys())
	}
	need(d.Command != "" && !strings.Contains(d.Command, " "), `"command" must name the program, with its arguments in "args"`)
	need(d.Screen.Ready.Regexp != nil, `"screen.ready" must say what the screen shows when the CLI takes input`)
	need(d.Screen.Done.Regexp == nil || d.Screen.Busy.Regexp == nil, `"screen.done" has no effect beside "screen.busy"`)
	marked("newArgs", d.NewArgs, conversationMark)
	marked("resumeArgs", d.ResumeArgs, conversationMark)
	marked("forkArgs", d.ForkArgs, conversationMark)
	marked("modelArgs", d.ModelArgs, modelMark)
	marked("effortArgs", d.EffortArgs, effortMark)
	need(len(d.Efforts) > 0 == (len(d.EffortArgs) > 0), `"effortArgs" and "efforts", the levels that it takes, need each other`)
	for _, mode := range slices.Sorted(maps.Keys(d.ModeArgs)) {
		need(slices.Contains(adapters.Modes(), mode), `"modeArgs" has %q, which is none of the modes %v`, mode, adapters.Modes())
	}
	for _, offer := range d.Screen.Permission.Offers {
		need(offer.Kind == adapters.OfferAlways || offer.Kind == adapters.OfferEdits, `the "kind" of an offer must be "always" or "edits"`)
		need(offer.Shows.Regexp != nil, `an offer needs "shows", the row of its choice`)
		if len(offer.Press) != 1 {
			key("screen.permission.offers.press", terminal.Key(offer.Press))
		}
	}
	marked("instructionsArgs", d.InstructionsArgs, instructionsMark)
	marked("attachmentsArgs", d.AttachmentsArgs, attachmentsMark)
	key("typing.interrupt", d.Typing.Interrupt)
	key("typing.dismiss", cmp.Or(d.Typing.Dismiss, terminal.Escape))
	need(d.Typing.Dismiss == "" || d.Screen.Prompt.Regexp != nil, `"typing.dismiss" needs "screen.prompt"`)
	key("typing.clear", d.Typing.Clear)
	key("typing.newline", cmp.Or(d.Typing.Newline, terminal.CtrlJ))
	need(d.Typing.Newline != terminal.Enter, `"typing.newline" cannot be "enter", which submits`)
	for _, dialog := range d.Screen.Startup {
		key("screen.startup.press", dialog.Press)
	}
	for field, p := range map[string]press{"allow": d.Screen.Permission.Allow, "deny": d.Screen.Permission.Deny} {
		if d.Screen.Permission.Shows.Regexp != nil && len(p) != 1 {
			key("screen.permission."+field, terminal.Key(p))
		}
	}
	need(d.Screen.Box.Regexp == nil || d.Screen.Prompt.Regexp == nil, `"screen.box" is for an input box that has no "screen.prompt"`)
	need(d.Typing.PasteBytes == 0 || d.Typing.PasteBytes >= 100 && d.Screen.declaresBox(),
		`"typing.pasteBytes" must be at least 100, and needs "screen.prompt" or "screen.box"`)
	for _, name := range slices.Sorted(maps.Keys(d.Files)) {
		need(filepath.IsLocal(name), `"files" has %q, which is no relative path`, name)
	}
	for _, name := range slices.Sorted(maps.Keys(d.HomeVars)) {
		need(strings.HasPrefix(d.HomeVars[name], "~/"), `"homeVars" must give %s a folder that begins with ~/`, name)
	}
	for _, command := range slices.Concat(d.AskCommands, slices.Sorted(maps.Keys(d.Commands)), slices.Sorted(maps.Values(d.Commands))) {
		need(strings.HasPrefix(command, "/"), `the command %q must begin with /`, command)
	}
	if d.Sandbox != nil {
		need(slices.Contains([]string{"", "pi", "qwen"}, d.Sandbox.Settings), `"sandbox.settings" must be "pi" or "qwen"`)
	}
	if t := d.Transcript; t != nil {
		need(!mentions(t.Paths, directoryMark) || t.Portable && t.Dashes.Regexp != nil,
			`%s in "transcript.paths" needs "transcript.portable" and "transcript.dashes"`, directoryMark)
		need(!t.Portable || len(d.ResumeArgs) > 0, `"transcript.portable" needs "resumeArgs"`)
		need(len(t.Paths) > 0, `"transcript.paths" must name a file`)
		for _, path := range t.Paths {
			marked("transcript.paths", []string{path}, conversationMark)
		}
		for _, r := range t.Records {
			need(slices.Contains(eventKinds, r.Event), "the event %q is none of %v", r.Event, eventKinds)
		}
		need(t.yields(bridge.Prompt) && t.yields(bridge.Said), `"transcript.records" needs a "prompt" and a "said" event`)
	}
	if len(faults) > 0 {
		return errors.New(strings.Join(faults, "; "))
	}
	return nil
}

func mentions(args []string, mark string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, mark) })
}
