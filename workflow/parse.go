package workflow

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"botmux/store/jsonfile"
)

// Parse reads and checks a workflow file as people save it. Mistakes in what it says are returned as Problems.
func Parse(data []byte) (*Definition, error) {
	file, err := jsonfile.Parse(data)
	if err != nil {
		return nil, err
	}
	p := parser{file: file}
	document := decode(file.Raw)
	def := p.definition(p.object("$", document))
	if len(def.Nodes) > 0 {
		checkGraph(def, &p.findings)
	}
	if len(p.errors) > 0 {
		return nil, p.errors
	}
	def.link()
	def.Source, def.Warnings = file.Raw, p.warnings
	def.Revision = "sha256:" + hash(Encode(document))
	return def, nil
}

type parser struct {
	findings
	file     jsonfile.Value
	defaults Node
}

// keysOf lists, in file order, the keys of the top-level object with this name.
func (p *parser) keysOf(name string) (keys []string) {
	if member, _ := p.file.Member(name); member.IsObject() {
		for _, child := range member.Children {
			keys = append(keys, child.Key)
		}
	}
	return keys
}

func (p *parser) definition(o *fields) *Definition {
	o.require("workflowId", "version", "nodes")
	def := &Definition{ID: o.text("workflowId"), Version: o.integer("version", 1), About: about(o)}
	def.byID, def.paramTypes = map[string]*Node{}, map[string]string{}
	if def.ID != "" {
		p.checkID(o.at("workflowId"), def.ID)
	}

	params := o.child("params")
	for _, name := range p.keysOf("params") {
		param := p.param(name, p.object(params.at(name), params.values[name]))
		def.Params, def.paramTypes[name] = append(def.Params, param), param.Type
	}

	defaults := o.child("defaults")
	p.defaults = Node{Retry: RetryPolicy{MaxAttempts: 1}, Timeout: defaultTimeout, MaxOutput: defaultMaxOutput}
	p.limits(defaults, &p.defaults)
	def.MaxConcurrency = cmp.Or(defaults.integer("maxConcurrency", 1), defaultConcurrency)
	defaults.ignoreOthers()

	nodes := o.child("nodes")
	o.get("$schema") // for editors
	o.ignoreOthers()
	ids := p.keysOf("nodes")
	if nodes.values != nil && (len(ids) == 0 || len(ids) > MaxNodes) {
		p.fail(nodes.path, "has %d nodes, but must have 1 to %d", len(ids), MaxNodes)
		return def
	}
	for _, id := range ids {
		p.checkID(nodes.at(id), id)
		node := p.node(id, p.object(nodes.at(id), nodes.values[id]))
		def.Nodes, def.byID[id] = append(def.Nodes, node), node
	}
	return def
}

func about(o *fields) About {
	return About{Description: o.text("description"), DescriptionZh: o.text("descriptionZh")}
}

func (p *parser) checkID(path, id string) {
	if !ValidID(id) || len(id) > maxIDLength {
		p.fail(path, `%q is not an id: use up to %d letters, digits, "_", "-" and single dots`, id, maxIDLength)
	}
}

func (p *parser) param(name string, o *fields) Param {
	if !isSegment(name) {
		p.fail(o.path, `cannot be referred to: name it with letters, digits, "_" and "-"`)
	}
	o.require("type")
	param := Param{
		Name:     name,
		Type:     o.oneOf("type", "string", "number", "boolean", "object", "array"),
		Required: o.flag("required"),
		About:    about(o),
		Format:   o.text("format"),
	}
	if value := o.get("default"); value != nil {
		param.Default = Encode(value)
		if param.Type != "" && typeOf(value) != param.Type {
			p.fail(o.at("default"), "must be of type %s, not %s", param.Type, describe(value))
		}
	}
	o.ignoreOthers()
	return param
}

func (p *parser) limits(o *fields, node *Node) {
	node.Retry = p.defaults.Retry
	if retry := o.child("retryPolicy"); retry.values != nil {
		retry.require("maxAttempts", "backoff", "baseMs")
		node.Retry = RetryPolicy{
			MaxAttempts: retry.integer("maxAttempts", 1),
			Base:        retry.millis("baseMs", 0),
			Factor:      cmp.Or(retry.number("factor", 1), 2),
			Jitter:      retry.flag("jitter"),
		}
		if retry.oneOf("backoff", "fixed", "exponential") == "fixed" {
			node.Retry.Factor = 1
		}
		retry.ignoreOthers()
	}
	node.Timeout = cmp.Or(o.millis("timeoutMs", 1), p.defaults.Timeout)
	node.MaxOutput = cmp.Or(o.integer("maxOutputBytes", 1), p.defaults.MaxOutput)
}

func (p *parser) node(id string, o *fields) *Node {
	o.require("type")
	node := &Node{
		ID:      id,
		Kind:    Kind(o.oneOf("type", string(Subagent), string(HostExecutor), string(Loop), string(Decision))),
		About:   about(o),
		Depends: o.texts("depends"),
	}
	switch node.Kind {
	case Subagent:
		p.subagent(o, node)
	case HostExecutor:
		p.hostExecutor(o, node)
	case Loop:
		p.loop(o, node)
	case Decision:
		o.require("humanGate")
		p.gate(o, node)
		if node.Gate != nil && node.Gate.PassOnTimeout {
			p.fail(o.at("humanGate")+".onTimeout", `cannot be "success": a decision needs a person`)
		}
		o.refuseOthers()
	}
	return node
}

// work reads what subagents and executors share, and reports whether the node may run with no gate.
func (p *parser) work(o *fields, node *Node) (ungated bool) {
	p.gate(o, node)
	p.limits(o, node)
	if value := o.get("outputSchema"); value != nil {
		var schema jsonschema.Schema
		err := json.Unmarshal(Encode(value), &schema)
		if err == nil {
			schema.Schema = supportedDraft(schema.Schema)
			node.Schema, err = schema.Resolve(nil)
		}
		if err != nil {
			p.fail(o.at("outputSchema"), "is not a usable JSON Schema: %v", err)
		}
	}
	return o.flag("unsafeAllowUngated")
}

// supportedDraft keeps draft 7 and reads all else as 2020-12. The validator would
// otherwise refuse any other $schema only once the agent has done its work.
func supportedDraft(uri string) string {
	if strings.Contains(uri, "draft-0") {
		return "http://json-schema.org/draft-07/schema#"
	}
	return ""
}

func (p *parser) subagent(o *fields, node *Node) {
	o.require("bot", "prompt")
	node.Bot, node.Prompt, node.WorkingDir = o.literal("bot"), p.prompt(o, node), o.literal("workingDir")
	model, tools := o.child("modelOverrides"), o.child("toolPolicy")
	node.Model, node.Effort = model.text("model"), model.text("reasoningEffort")
	node.AllowTools, node.DenyTools = tools.texts("allow"), tools.texts("deny")
	if tools.values["allow"] != nil && len(node.AllowTools) == 0 {
		p.warn(tools.at("allow"), "is empty, which limits nothing: name the tools to allow, or those to deny")
	}
	model.ignoreOthers()
	tools.ignoreOthers()
	p.work(o, node)
	o.ignoreOthers()
}

func (p *parser) hostExecutor(o *fields, node *Node) {
	o.require("executor", "input")
	node.Executor = Executor(o.oneOf("executor", string(FeishuSend), string(FeishuReply), string(Schedule)))
	node.Input = o.get("input")
	p.noteReferences(o.at("input"), node.Input, node)
	if values, ok := node.Input.(map[string]any); ok && !isRefObject(values) && node.Executor != "" {
		// Values can be judged only once they are resolved, but a misspelt key need not wait for an approval.
		input := new(findings).object(o.at("input"), values)
		node.Executor.effectOf(input)
		input.others(p.warn, "is not a known key")
	}
	if ungated := p.work(o, node); node.Gate == nil && !ungated {
		p.fail(o.path, `has a side effect, so it needs a "humanGate" or "unsafeAllowUngated": true`)
	}
	o.ignoreOthers()
}

func (p *parser) loop(o *fields, node *Node) {
	o.require("maxIterations", "body", "terminate")
	node.MaxRounds, node.Body = o.integer("maxIterations", 1), o.texts("body")
	terminate, output := o.child("terminate"), o.child("output")
	terminate.require("node", "via")
	node.Terminator = terminate.text("node")
	terminate.oneOf("via", "humanGate")
	output.require("from")
	node.OutputFrom = output.text("from")
	terminate.refuseOthers()
	output.refuseOthers()
	o.refuseOthers()
}

func (p *parser) gate(owner *fields, node *Node) {
	o := owner.child("humanGate")
	if o.values == nil {
		return
	}
	o.require("stage", "prompt")
	o.oneOf("stage", "before")
	node.Gate = &HumanGate{
		Prompt:        p.prompt(o, node),
		Approvers:     o.texts("approvers"),
		Deadline:      o.millis("deadlineMs", 1),
		PassOnTimeout: o.oneOf("onTimeout", "fail", "success") == "success",
	}
	for i, approver := range node.Gate.Approvers {
		path := itemPath(o.at("approvers"), i)
		p.refuseReference(path, approver)
		if !strings.HasPrefix(approver, "ou_") {
			p.warn(path, `matches nobody: an approver is an open_id, which begins with "ou_"`)
		}
	}
	o.ignoreOthers()
}

func (p *parser) prompt(o *fields, node *Node) any {
	value := o.get("prompt")
	if _, isText := value.(string); !isText && !isRefObject(value) && value != nil {
		p.fail(o.at("prompt"), `must be a string or {"$ref": ...}, not %s`, describe(value))
		return nil
	}
	p.noteReferences(o.at("prompt"), value, node)
	return value
}

// noteReferences checks the form of each reference in value. What they name is checked with the graph.
func (p *parser) noteReferences(path string, value any, node *Node) {
	substitute(&p.findings, path, value, func(ref reference) (any, error) {
		node.refs = append(node.refs, ref)
		return "", nil
	})
}
