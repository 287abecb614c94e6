package workflow

import (
	"encoding/json"
	"testing"

	"botmux/assets/texts"
)

func TestAFailureFromAnOlderLogReadsAsItWasWrittenAndWithoutItsCode(t *testing.T) {
	var failure Failure
	err := json.Unmarshal([]byte(`{"errorCode":"LeaseExpired","errorClass":"retryable","errorMessage":"too slow"}`), &failure)
	equal(t, err, nil)
	equal(t, failure.Text(), texts.Verbatim("too slow"))
	equal(t, failure.Error(), "too slow")
}

func TestADescriptionInOneLanguageServesBoth(t *testing.T) {
	for written, want := range map[string]texts.Text{
		`"description":"Ship"`:                      {Zh: "Ship", En: "Ship"},
		`"descriptionZh":"发布"`:                      {Zh: "发布", En: "发布"},
		`"description":"Ship","descriptionZh":"发布"`: {Zh: "发布", En: "Ship"},
	} {
		def := mustParse(t, []byte(`{"workflowId":"w","version":1,`+written+`,"params":{"p":{"type":"string",`+written+`}},
			"nodes":{"a":{"type":"subagent","bot":"b","prompt":"x",`+written+`}}}`))
		outline := def.Outline()
		equal(t, len(def.Warnings), 0)
		equal(t, outline.Described(), want)
		equal(t, outline.Params[0].Described(), want)
		equal(t, outline.Nodes[0].Described(), want)
	}
}
