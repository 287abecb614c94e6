package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"botmux/assets/texts"
	"botmux/store/config"
	"botmux/terminal/panetest"
)

const (
	running = `"status": {"phase": "Running", "containerStatuses": [{"name": "agent", "state": {"running": {}}}]}`
	leaving = `"metadata": {"deletionTimestamp": "2027-01-01T00:00:00Z"}`
)

// script is a kubectl with fixed answers, by the first word after its flags. One that begins with "Error" is a failure.
type script struct {
	answers map[string]string
	changes []string
}

func (s *script) execute(_ context.Context, input []byte, args []string) ([]byte, error) {
	args = args[slices.IndexFunc(args, func(arg string) bool { return arg[0] != '-' }):]
	switch args[0] {
	case "create":
		var created object
		_ = json.Unmarshal(input, &created)
		s.changes = append(s.changes, "create "+created.Kind)
	case "delete":
		s.changes = append(s.changes, "delete "+args[1])
	case "patch":
		s.changes = append(s.changes, "note "+strings.TrimSuffix(strings.SplitN(args[4], `unsaved":`, 2)[1], "}}}"))
	}
	if answer := s.answers[args[0]]; strings.HasPrefix(answer, "Error") {
		return nil, errors.New(answer)
	}
	return []byte(s.answers[args[0]]), nil
}

// scripted returns a Cluster that finds a pod and a claim with those further fields, or none for "".
func scripted(t *testing.T, pod, claim string, answers map[string]string) (*Cluster, *script) {
	const template = `{"kind": "Pod", "spec": {"containers": [{}]}}`
	wanted, err := render([]byte(template), "", here, "s")
	panetest.Must(t, err)
	var items []string
	if pod != "" {
		items = append(items, strings.TrimSuffix(string(wanted.pod), "}")+", "+pod+"}")
	}
	if claim != "" {
		items = append(items, strings.TrimSuffix(string(wanted.claim), "}")+", "+claim+"}")
	}
	s := &script{answers: map[string]string{"label": template, "get": `{"kind": "List", "items": [` + strings.Join(items, ",") + `]}`}}
	maps.Copy(s.answers, answers)
	c := New(Config{Name: here.host, Log: slog.New(slog.DiscardHandler)})
	c.place, c.execute = new(here), s.execute
	return c, s
}

func noted(unsaved string) string {
	encoded, _ := json.Marshal(unsaved)
	return `"metadata": {"annotations": {"botmux/unsaved": ` + string(encoded) + `}}`
}

func waiting(state string) string {
	return `"status": {"phase": "Pending", "containerStatuses": [{"name": "agent", ` + state + `}]}`
}

func TestPreparingTakesTheNextStepFromWhateverIsThereAndSaysWhatItWaitsFor(t *testing.T) {
	used := noted("")
	for name, c := range map[string]struct {
		pod, claim    string
		answers       map[string]string
		changes, says string
	}{
		"nothing":        {changes: "create PersistentVolumeClaim, create Pod", says: "is starting"},
		"only the claim": {claim: used, changes: "create Pod", says: "is starting"},
		"a late twin":    {claim: used, answers: map[string]string{"create": "Error from server (AlreadyExists): pods"}, changes: "create Pod", says: "is starting"},
		"a full quota":   {answers: map[string]string{"create": "Error from server (Forbidden): exceeded quota"}, changes: "create PersistentVolumeClaim", says: "exceeded quota"},
		"no API server":  {answers: map[string]string{"get": "Error: connection refused"}, says: "connection refused"},
		"running":        {pod: running, claim: used},
		"running anew":   {pod: running, claim: noted("[]"), changes: "note null"},
		"terminating":    {pod: running + "," + leaving, claim: used, says: "has not gone yet"},
		"evicted": {
			pod: `"status": {"phase": "Failed", "reason": "Evicted", "message": "low on\nmemory"}`, claim: used, changes: "delete pod", says: "Evicted: low on memory",
		},
		"no node": {
			pod:   `"status": {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "Insufficient cpu"}]}`,
			claim: used, says: "Unschedulable: Insufficient cpu",
		},
		"no image": {pod: waiting(`"state": {"waiting": {"reason": "ImagePullBackOff", "message": "not found"}}`), claim: used, says: "ImagePullBackOff: not found"},
		"crashing": {
			pod:   waiting(`"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}`),
			claim: used, says: "OOMKilled, status 137",
		},
		"stuck on an old template":   {pod: `"metadata": {"annotations": {"botmux/template": "old"}}`, claim: used, changes: "delete pod", says: "has not gone yet"},
		"running on an old template": {pod: running + `, "metadata": {"annotations": {"botmux/template": "old"}}`, claim: used},
		"a claim being deleted":      {claim: leaving, says: "is being deleted"},
	} {
		cluster, kubectl := scripted(t, c.pod, c.claim, c.answers)
		ctx, cancel := context.WithCancel(t.Context())
		var said string
		if err := cluster.Prepare(ctx, "s", func(text texts.Text) { said = text.En; cancel() }); err != nil {
			said = cmp.Or(said, err.Error())
		}
		cancel()
		if changes := strings.Join(kubectl.changes, ", "); changes != c.changes || !strings.Contains(said, c.says) || c.says == "" && said != "" {
			t.Errorf("%s: it did %q and said %q", name, changes, said)
		}
	}
}

func TestSuspendingDeletesOnlyThePodAndNotesOnlyWhatItIsSureOf(t *testing.T) {
	for _, c := range []struct{ pod, exec, want string }{
		{running, "[]\n", `note "[]", delete pod`},
		{running, `["a","b","c","d","e","f"]`, `note "[\"a\",\"b\",\"c\",\"d\",\"e\"]", delete pod`},
		{running, "", "delete pod"},
		{running, "null", "delete pod"},
		{running, "Error: no such file", "delete pod"},
		{`"status": {"phase": "Failed"}`, "[]", "delete pod"},
		{"", "[]", ""},
	} {
		cluster, kubectl := scripted(t, c.pod, noted(""), map[string]string{"exec": c.exec})
		if err := cluster.Suspend(t.Context(), "s"); err != nil || strings.Join(kubectl.changes, ", ") != c.want {
			t.Errorf("%v: %q, %v", c, kubectl.changes, err)
		}
	}
}

func TestAVolumeIsErasedUnforcedOnlyIfItIsKnownToHoldNoWork(t *testing.T) {
	for note, spare := range map[string]bool{"[]": true, `["shop"]`: false, "": false, "null": false, "[": false} {
		for _, force := range []bool{false, true} {
			cluster, kubectl := scripted(t, "", noted(note), nil)
			erased, err := cluster.Erase(t.Context(), "s", force)
			if err != nil || erased != (spare || force) || erased != slices.Contains(kubectl.changes, "delete "+claims) {
				t.Errorf("%q, forced %v: %v, %q, %v", note, force, erased, kubectl.changes, err)
			}
		}
	}
}

func TestACopyOfOurVolumeIsNotTakenForOurs(t *testing.T) {
	for claim, want := range map[string]int{noted("[]"): 1, `"metadata": {"name": "restored"}`: 0, leaving: 0} {
		cluster, _ := scripted(t, "", claim, nil)
		if disks, err := cluster.Disks(t.Context()); err != nil || len(disks) != want {
			t.Errorf("%s: %v, %v", claim, disks, err)
		}
	}
}

func TestAHostStaysInTheContextThatItFirstFound(t *testing.T) {
	remembered := map[string]string{}
	flags := func(entry config.Kubernetes, current string, env map[string]string) string {
		c := New(Config{
			Kubernetes: entry, Name: "pods", Home: config.Home{Dir: "/home", Env: env}, Installation: func() (string, error) { return "id", nil },
			Remember: func(key string, value func() (string, error)) (string, error) {
				now, err := value()
				if remembered[key] == "" && err == nil {
					remembered[key] = now
				}
				return remembered[key], err
			},
		})
		c.execute = (&script{answers: map[string]string{"config": `{"current-context": "` + current + `",
			"contexts": [{"name": "aws/dev", "context": {"namespace": "bots"}}, {"name": "prod", "context": {}}]}`}}).execute
		at, err := c.locate(t.Context())
		if err != nil {
			return err.Error()
		}
		return strings.Join(at.flags, " ")
	}
	for _, c := range [][2]string{
		{flags(config.Kubernetes{}, "", nil), noContext.With("current-context").En},
		{flags(config.Kubernetes{}, "aws/dev", nil), "--context=aws/dev --namespace=bots"},
		{flags(config.Kubernetes{}, "prod", nil), "--context=aws/dev --namespace=bots"},
		{flags(config.Kubernetes{Context: "prod"}, "aws/dev", nil), "--context=prod --namespace=default"},
		{flags(config.Kubernetes{Context: "prd"}, "aws/dev", nil), noContext.With("prd").En},
		{flags(config.Kubernetes{Kubeconfig: "kube", Context: "a", Namespace: "b"}, "prod", nil), "--kubeconfig=/home/kube --context=a --namespace=b"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	clear(remembered)
	if got := flags(config.Kubernetes{Namespace: "bots"}, "", map[string]string{"KUBERNETES_SERVICE_HOST": "set"}); got != "--namespace=bots" {
		t.Errorf("inside a cluster: %q", got)
	}
}

func TestAComplaintIsKubectlsLastWordWithoutItsLog(t *testing.T) {
	got := complaint("E1231 01:02:03.456789 12 memcache.go:265] \"Unhandled Error\"\nWarning: old\n" +
		"Error from server (Forbidden): error when creating \"STDIN\": pods \"a\" is forbidden:\n exceeded quota\n")
	if got != `Error from server (Forbidden): pods "a" is forbidden: exceeded quota` {
		t.Error(got)
	}
}
