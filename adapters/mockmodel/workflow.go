package mockmodel

import (
	"encoding/json"
	"strings"
)

// WorkflowAnswer answers the prompt of a workflow's step with the first example
// in its output schema. It returns "" for any other prompt.
func WorkflowAnswer(prompt string) string {
	const opening, closing, schemaLabel = "<WORKFLOW_OUTPUT>", "</WORKFLOW_OUTPUT>", "JSON Schema:"
	if !strings.Contains(prompt, opening) {
		return ""
	}
	var schema struct{ Examples []json.RawMessage }
	if at := strings.LastIndex(prompt, schemaLabel); at >= 0 {
		_ = json.NewDecoder(strings.NewReader(prompt[at+len(schemaLabel):])).Decode(&schema) // it need not have one
	}
	return opening + string(append(schema.Examples, json.RawMessage("{}"))[0]) + closing
}
