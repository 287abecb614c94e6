package workflow

import (
	"encoding/json"
	"fmt"

	"botmux/assets/texts"
)

// bind resolves the references in value, which stands at path in st's node.
func (s *State) bind(st *step, path string, value any) (any, *Failure) {
	b := binder{state: s, round: st.round, outputs: map[*step]any{}}
	var f findings
	bound := substitute(&f, path, value, b.lookup)
	if len(f.errors) > 0 {
		return nil, InputBindingFailed.For(texts.StepBadInput.With(f.errors[0]))
	}
	return bound, nil
}

func (s *State) bindPrompt(st *step, path string, value any) (string, *Failure) {
	bound, failure := s.bind(st, path, value)
	prompt, isText := bound.(string)
	if failure == nil && !isText {
		failure = InputBindingFailed.For(texts.StepNotAString.With(path, describe(bound)))
	}
	return prompt, failure
}

// input is what an attempt of node works on: a prompt, or an executor's input.
func (s *State) input(node *Node, st *step) (json.RawMessage, *Failure) {
	if node.Kind == Subagent {
		prompt, failure := s.bindPrompt(st, node.Path()+".prompt", node.Prompt)
		return Encode(node.askForOutput(prompt)), failure
	}
	bound, failure := s.bind(st, node.Path()+".input", node.Input)
	if failure != nil {
		return nil, failure
	}
	input := Encode(bound)
	if _, err := node.Executor.read(input); err != nil {
		return nil, InputValidationFailed.For(texts.StepBadInput.With(err))
	}
	return input, nil
}

type binder struct {
	state   *State
	round   int
	outputs map[*step]any // each is decoded once
	size    int
}

func (b *binder) lookup(ref reference) (any, error) {
	if b.size > MaxValue {
		return "", nil // already reported
	}
	value, err := b.find(ref)
	if b.size += len(Encode(value)); b.size > MaxValue {
		return "", fmt.Errorf("takes the result over the limit of %d bytes", MaxValue)
	}
	return value, err
}

func (b *binder) find(ref reference) (any, error) {
	var st *step
	switch ref.source {
	case fromParams:
		return descend(b.state.params, ref.path)
	case fromRun:
		if ref.path[0] == runID {
			return b.state.id, nil
		}
		return b.state.origin.Chat.field(ref.path[0]), nil
	case fromPrevious:
		if b.round <= 1 && ref.inText {
			return "", nil
		}
		st = b.state.steps[stepKey{ref.node, b.round - 1}]
	case fromOutput:
		if st = b.state.step(b.state.def.Node(ref.node)); st.status != Succeeded {
			st = b.state.steps[stepKey{ref.node, st.round - 1}]
		}
	}
	if st == nil || st.status != Succeeded {
		return nil, fmt.Errorf("has no value: %q has not produced that output", ref.node)
	}
	if _, decoded := b.outputs[st]; !decoded {
		b.outputs[st] = decode(st.output)
	}
	return descend(b.outputs[st], ref.path)
}
