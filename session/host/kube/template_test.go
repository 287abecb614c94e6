package kube

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"botmux/terminal/panetest"
)

var here = place{installation: "abcd2345", host: "集群"}

// field returns, as JSON, what lies at a path like spec/containers/0.
func field(t *testing.T, manifest []byte, path string) string {
	t.Helper()
	var value any
	decoder := json.NewDecoder(strings.NewReader(string(manifest)))
	decoder.UseNumber()
	panetest.Must(t, decoder.Decode(&value))
	for step := range strings.SplitSeq(path, "/") {
		if index, err := strconv.Atoi(step); err == nil {
			value = value.([]any)[index]
		} else {
			value = value.(tree)[strings.ReplaceAll(step, "|", "/")]
		}
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func TestAPodIsSafeWhereItsTemplateIsSilentAndTheOwnersWhereItIsNot(t *testing.T) {
	for spec, fields := range map[string]map[string]string{
		`"securityContext": null, "containers": [{"image": "mine"}]`: {
			"automountServiceAccountToken": "false", "securityContext/runAsNonRoot": "true", "containers/0/name": `"agent"`,
			"containers/0/securityContext":    `{"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":true}`,
			"containers/0/env":                `[{"name":"HOME","value":"/home/agent"}]`,
			"containers/0/volumeMounts/1":     `{"mountPath":"/home/agent","name":"home"}`,
			"volumes/1/persistentVolumeClaim": `{"claimName":"` + here.name("s") + `"}`,
		},
		`"securityContext": {"runAsUser": null, "fsGroup": 1000680000}, "containers": [{"args": ["serve"]}, {"name": "db"}]`: {
			"securityContext/runAsUser": "null", "securityContext/fsGroup": "1000680000", "securityContext/runAsNonRoot": "true",
			"containers/0/command": "null", "containers/1/volumeMounts": "null", "containers/1/securityContext/allowPrivilegeEscalation": "false",
		},
		`"initContainers": [{"name": "clone"}], "containers": [{"env": [{"name": "A", "value": "$(HOME)"}, {"name": "HOME", "value": "/me"}]}]`: {
			"containers/0/env":                              `[{"name":"HOME","value":"/me"},{"name":"A","value":"$(HOME)"}]`,
			"initContainers/0/volumeMounts/1":               `{"mountPath":"/me","name":"home"}`,
			"initContainers/0/securityContext/capabilities": `{"drop":["ALL"]}`,
		},
		`"volumes": [{"name": "home", "emptyDir": {}}], "containers": [{"volumeMounts": [{"name": "home", "mountPath": "/w"}, {"name": "t", "mountPath": "/tmp"}]}]`: {
			"volumes":                  `[{"name":"home","persistentVolumeClaim":{"claimName":"` + here.name("s") + `"}}]`,
			"containers/0/env/0/value": `"/w"`,
		},
	} {
		wanted, err := render([]byte(`{"kind": "Pod", "spec": {`+spec+`}}`), "", here, "s")
		panetest.Must(t, err)
		for path, want := range fields {
			if got := field(t, wanted.pod, "spec/"+path); got != want {
				t.Errorf("%s\n%s is %s, want %s", spec, path, got, want)
			}
		}
	}
}

func TestNamesAndLabelsAreOursAndTextStaysText(t *testing.T) {
	const awkward = "A\"}\n- 名 $(x)"
	template := `{"kind": "Pod", "metadata": {"name": "x", "namespace": "other", "labels": {"team": "shop", "botmux/installation": "x"}}, "spec": {"containers": [{}]}}
		{"kind": "PersistentVolumeClaim", "spec": {"storageClassName": "fast"}}`
	wanted, err := render([]byte(template), awkward, here, awkward)
	panetest.Must(t, err)
	quoted, _ := json.Marshal(awkward)
	for path, want := range map[string]string{
		"metadata/namespace": "null", "metadata/labels/team": `"shop"`, "metadata/labels/botmux|installation": `"abcd2345"`,
		"metadata/annotations/botmux|session": string(quoted), "spec/containers/0/image": string(quoted),
	} {
		if got := field(t, wanted.pod, path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if got := field(t, wanted.claim, "spec"); got != `{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"10Gi"}},"storageClassName":"fast"}` {
		t.Error(got)
	}
	names := map[string]bool{}
	for _, name := range []string{
		here.name(awkward), here.name("0a1b2c3d-1"), here.name("0a1b2c3d-2"),
		place{installation: "other", host: here.host}.name("0a1b2c3d-1"), place{installation: here.installation}.name("0a1b2c3d-1"),
	} {
		if !regexp.MustCompile(`^[a-z][a-z0-9-]{0,61}[a-z0-9]$`).MatchString(name) || names[name] {
			t.Errorf("the name %q", name)
		}
		names[name] = true
	}
}

func TestATemplateThatIsNoPodIsRefused(t *testing.T) {
	const pod = `{"kind": "Pod", "spec": {"containers": [{}]}}`
	for template, want := range map[string]string{
		``: "needs a Pod", `{"kind": "Pod", "spec": {"containers": "agent"}}`: "needs a Pod", `{"kind": "PersistentVolumeClaim"}`: "needs a Pod",
		pod + pod: "extra Pod", pod + `{"kind": "Deployment"}`: "extra Deployment",
	} {
		if _, err := render([]byte(template), "", here, "s"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", template, err)
		}
	}
}

func FuzzAnyTemplateGivesManifestsOrAnError(f *testing.F) {
	f.Add(`{"kind": "Pod", "metadata": 1, "spec": {"volumes": {}, "containers": [3, {"name": {}, "env": [{"name": []}], "securityContext": ""}]}}`)
	f.Fuzz(func(t *testing.T, template string) {
		if wanted, err := render([]byte(template), "", here, "s"); err == nil && !(json.Valid(wanted.pod) && json.Valid(wanted.claim)) {
			t.Errorf("%s\n%s", wanted.pod, wanted.claim)
		}
	})
}
