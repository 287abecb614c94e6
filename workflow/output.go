package workflow

import (
	"encoding/json"
	"strings"
	"unicode"

	"botmux/assets/texts"
)

// The markers between which an agent writes its output.
const (
	OutputOpen  = "<WORKFLOW_OUTPUT>"
	OutputClose = "</WORKFLOW_OUTPUT>"
)

// askForOutput extends a prompt. The author's own text decides whether that is
// needed, since a marker inside a resolved value is only data.
func (n *Node) askForOutput(prompt string) string {
	if written, ok := n.Prompt.(string); ok && strings.Contains(written, OutputOpen) || !ok && strings.Contains(prompt, OutputOpen) {
		return prompt
	}
	prompt += "\n\nA program reads your answer. End it with exactly one JSON value between " + OutputOpen + " and " + OutputClose + "."
	if n.Schema != nil {
		prompt += " The value must match this JSON Schema: " + string(Encode(n.Schema.Schema()))
	}
	return prompt
}

// Output returns the JSON value in the last complete block of an agent's answer. Its error is a *Failure.
func Output(answer, prompt string) (json.RawMessage, error) {
	answer = afterEcho(answer, prompt)
	end := strings.LastIndex(answer, OutputClose)
	start := strings.LastIndex(answer[:max(end, 0)], OutputOpen)
	if start < 0 {
		return nil, OutputSchemaViolation.For(texts.StepNoBlock.With(OutputOpen, tail(answer, 300)))
	}
	err := json.Unmarshal(blockBody(answer[start:end]), new(json.RawMessage))
	// The value's own strings may mention the marker, and then the block began earlier.
	for tries := 0; start >= 0 && tries < 8; tries++ {
		if body := blockBody(answer[start:end]); json.Valid(body) {
			return Encode(decode(body)), nil
		}
		start = strings.LastIndex(answer[:start], OutputOpen)
	}
	return nil, OutputSchemaViolation.For(texts.StepNotJSON.With(OutputOpen, err))
}

// blockBody drops the opening marker, and the code fence that models like to add.
func blockBody(block string) []byte {
	body := strings.Trim(strings.TrimSpace(strings.TrimPrefix(block, OutputOpen)), "`")
	return []byte(strings.TrimPrefix(body, "json"))
}

// afterEcho drops all up to the prompt's last copy, which a terminal may have wrapped and indented.
func afterEcho(answer, prompt string) string {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	echo := squeeze(prompt)
	at := strings.LastIndex(squeeze(answer), echo)
	if at < 0 {
		return answer
	}
	left := at + len(echo)
	for i, r := range answer {
		if left <= 0 {
			return answer[i:]
		}
		if !unicode.IsSpace(r) {
			left -= len(string(r))
		}
	}
	return ""
}

func tail(text string, n int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-n):], "")
}

func (n *Node) checkOutput(output json.RawMessage) *Failure {
	if len(output) > n.MaxOutput {
		return OutputTooLarge.For(texts.StepTooLarge.With(len(output), n.MaxOutput))
	}
	if n.Schema == nil {
		return nil
	}
	var value any
	err := json.Unmarshal(output, &value)
	if err == nil {
		err = n.Schema.Validate(value)
	}
	if err != nil {
		return OutputSchemaViolation.For(texts.StepWrongShape.With(err))
	}
	return nil
}
