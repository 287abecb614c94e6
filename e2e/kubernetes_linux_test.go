package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters/scratch/scratchtest"
	"botmux/adapters/scripted"
	"botmux/assets/kubernetes"
	"botmux/control"
	"botmux/lark/sim"
	"botmux/session/host/kube/kubetest"
	"botmux/terminal/testtool"
)

const (
	thePods   = "pods"
	theClaims = "persistentvolumeclaims"
)

// podWorld is a world whose bot works in pods, with no rights but those of the shipped Role.
type podWorld struct {
	*world
	cluster *kubetest.Cluster
}

// The scenarios share a cluster, whose start costs more than they do. Each leaves it empty.
func TestTopicsRunInPodsOfARealAPIServer(t *testing.T) {
	testtool.Full(t)
	testtool.Need(t, "git")
	kubetest.Need(t)
	claude, err := filepath.EvalSymlinks(testtool.Need(t, "claude"))
	must(t, err)
	t.Parallel()
	scratchtest.Isolate(t, func(t *testing.T) {
		cluster := kubetest.Start(t, filepath.Dir(claude))
		applyShippedManifests(t, cluster)
		kubeconfig := cluster.Kubeconfig("botmux", "botmux")
		inPods := func(w *world, secret ...string) podWorld {
			args := []string{"create", "secret", "generic", "botmux-model"}
			for _, variable := range secret {
				args = append(args, "--from-literal="+variable)
			}
			cluster.Kubectl("", args...)
			w.t.Cleanup(func() {
				if w.daemon != nil {
					w.kill()
				}
				cluster.Restore()
				cluster.Kubectl("", "delete", "secrets,resourcequotas,pods,"+theClaims, "--all")
			})
			w.env = append(w.env, "KUBECONFIG="+kubeconfig)
			w.bots[0]["host"], w.bots[0]["defaultWorkingDir"] = "pods", "~"
			p := podWorld{w, cluster}
			p.use(settings{"image": kubetest.Image})
			return p
		}
		for name, scenario := range map[string]func(*testing.T, podWorld){
			"outlive": aTopicOutlivesItsPodItsDaemonAndTheAPIServer, "obstacles": theCardSaysWhatKeepsAPodFromRunning,
			"volumes": onlyVolumesWithoutWorkGoUnasked, "doctor": doctorTriesTheManifestsAndTheRightsWithoutAPod,
		} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t)
				scenario(t, inPods(w, scripted.ModelVar+"="+w.model.URL))
			})
		}
		t.Run("claude-code", func(t *testing.T) {
			w := newWorld(t, settings{"cliId": "claude-code", "cliPathOverride": claude})
			claudeCodeResumesInANewPod(t, inPods(w, "ANTHROPIC_BASE_URL="+w.model.URL, "ANTHROPIC_AUTH_TOKEN=dummy",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"))
		})
	})
}

func applyShippedManifests(t *testing.T, cluster *kubetest.Cluster) {
	for _, name := range []string{"rbac.yaml", "network-policy.yaml", "daemon.yaml"} {
		manifest, err := kubernetes.Manifests.ReadFile(name)
		must(t, err)
		cluster.Await(name, func() error {
			_, err := cluster.Try(string(manifest), "apply", "--filename=-", "--warnings-as-errors", "--namespace=")
			return err
		})
	}
	cluster.Await("the daemon's pod to be admitted", func() error {
		_, err := cluster.Try("", "get", "pod/botmux-0", "--namespace=botmux")
		_, err2 := cluster.Try("", "get", "serviceaccount/default")
		return errors.Join(err, err2)
	})
	refusal, _ := cluster.Try("", "run", "plain", "--image=any", "--dry-run=server")
	expectIn(t, refusal, `violates PodSecurity "restricted`)
	for _, right := range []string{"get secrets", "create pods --namespace=botmux", "list nodes"} {
		answer, _ := cluster.Try("", append(strings.Fields("auth can-i "+right), "--as=system:serviceaccount:botmux:botmux")...)
		expect(t, "botmux may "+right, strings.HasSuffix(answer, "no"), true)
	}
}

func (p podWorld) use(entry settings) {
	p.saveHosts(map[string]settings{"pods": {"kubernetes": entry}})
}

// template saves the shipped one with changes, as Notepad would.
func (p podWorld) template(oldAndNew ...string) {
	content := strings.ReplaceAll(strings.NewReplacer(oldAndNew...).Replace(string(kubernetes.Template)), "\n", "\r\n")
	must(p.t, os.WriteFile(filepath.Join(p.home, "pod.new"), []byte("\ufeff"+content), 0o600))
	must(p.t, os.Rename(filepath.Join(p.home, "pod.new"), filepath.Join(p.home, "pod.yaml")))
}

func (p podWorld) only(resource string) (uid string) {
	p.t.Helper()
	uids := p.cluster.UIDs(resource)
	expect(p.t, resource, len(uids), 1)
	return uids[0]
}

func (p podWorld) awaitCount(resource string, want int) {
	p.t.Helper()
	eventually(p.t, resource+" to come or go", func() bool { return len(p.cluster.UIDs(resource)) == want })
}

func (p podWorld) volumes() (all []control.Volume) {
	must(p.t, json.Unmarshal([]byte(p.botmux("volumes", "--json")), &all))
	return all
}

func (p podWorld) refusesToDelete(cause string, args ...string) {
	p.t.Helper()
	_, stderr, status := p.try(append([]string{"volumes", "delete"}, args...)...)
	expect(p.t, "exit status", status, 2)
	expectIn(p.t, stderr, cause)
}

func (p podWorld) evict() {
	name := p.cluster.Kubectl("", "get", "pods", "--output=jsonpath={.items[0].metadata.name}")
	p.cluster.Kubectl(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "`+name+`"}}`,
		"create", "--raw=/api/v1/namespaces/"+kubetest.Namespace+"/pods/"+name+"/eviction", "--filename=-")
}

func aTopicOutlivesItsPodItsDaemonAndTheAPIServer(t *testing.T, p podWorld) {
	p.bots[0]["maxLiveWorkers"] = 1
	p.start()
	topic := p.open(`first words [[run echo kept >file; touch /lost 2>/dev/null || test -e /var/run/secrets || test -e ` + p.home + ` || botmux send "user $(id -u)"]]`)
	p.awaitCount(theClaims, 1)
	p.kill() // in the middle of creating
	p.start()
	p.answer(topic, "user 1000")
	p.settled(topic)
	pod, claim := p.only(thePods), p.only(theClaims)

	p.reply(topic, "[[wait cut]] [[say through the cut]]")
	p.reach("cut")
	p.cluster.Cut()
	p.answer(topic, "暂时连不上主机 pods")
	p.kill()
	p.start()
	p.reply(topic, "sent meanwhile [[say not lost]]")
	p.model.Release("cut")
	p.cluster.Restore()
	p.answer(topic, "through the cut")
	p.answer(topic, "not lost")
	expect(t, "the pod", p.only(thePods), pod)
	expect(t, "turns cut off", p.answers(topic, "这一轮被中断"), 0)

	p.reply(topic, "never finished [[wait eviction]]")
	p.reach("eviction")
	p.evict()
	p.answer(topic, "CLI 所在的终端不存在了")
	p.reply(topic, "[[say after the eviction]]")
	p.answer(topic, "after the eviction")
	expect(t, "the pod is the evicted one", p.only(thePods) == pod, false)
	pod = p.only(thePods)
	expect(t, "the claim", p.only(theClaims), claim)

	other := p.open("[[run test -e file || echo a volume of its own]]") // which suspends the first
	p.answer(other, "a volume of its own")
	eventually(t, "the first pod to go", func() bool { return !slices.Contains(p.cluster.UIDs(thePods), pod) })
	p.reply(topic, "[[run echo it is $(cat file)]]")
	p.answer(topic, "it is kept")
	expectIn(t, fmt.Sprint(p.lastRequest().Parts), "first words")
	for _, words := range []string{"first words", "sent meanwhile"} {
		expect(t, words, p.submissions(words), 1)
	}
	expect(t, "claims", len(p.cluster.UIDs(theClaims)), 2)
}

func theCardSaysWhatKeepsAPodFromRunning(t *testing.T, p podWorld) {
	p.cluster.Kubectl("", "create", "quota", "full", "--hard=pods=0")
	p.use(settings{"context": "test", "namespace": kubetest.Namespace, "template": "pod.yaml"})
	p.template("containers:", "containers: [")
	topic := p.start().open("[[say at last]]")
	shows := func(cause string) { t.Helper(); p.Wait(sim.Under(topic), isTurnCard, sim.Containing(cause)) }
	shows("模板 pod.yaml 不能用")
	p.template("250m", "1000")
	shows("exceeded quota: full")
	p.cluster.Kubectl("", "delete", "quota", "full")
	shows("Insufficient cpu")
	p.template("image: botmux", "image: missing")
	shows("the node has no image missing")
	p.template()
	p.answer(topic, "at last")
	expect(t, "submissions", p.submissions("at last"), 1)
	p.only(theClaims)

	p.template("  resources:\n    requests: {storage", "  storageClassName: absent\n  resources:\n    requests: {storage")
	topic = p.open("[[say never]]")
	shows("ProvisioningFailed")
	p.reply(topic, "/close")
	p.awaitCount(thePods, 1)
}

func onlyVolumesWithoutWorkGoUnasked(t *testing.T, p podWorld) {
	const commit = "git init -q shop && cd shop && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m one"
	p.use(settings{"image": kubetest.Image, "keepDays": 0})
	p.start()
	unpushed := p.open("[[run " + commit + " && echo done $((1+1))]]")
	pushed := p.open("[[run " + commit + " && git update-ref refs/remotes/origin/main HEAD && echo done $((1+1))]]")
	p.answer(unpushed, "done 2")
	p.answer(pushed, "done 2")
	p.refusesToDelete("open topic", p.volumes()[0].Name)
	p.refusesToDelete("in use", "--force", p.volumes()[0].Name)
	p.reply(unpushed, "/close")
	p.reply(pushed, "/close")
	p.awaitCount(thePods, 0)
	expect(t, "claims", len(p.cluster.UIDs(theClaims)), 2)

	// Another installation in the same namespace knows none of these sessions, and must leave them alone.
	p.stop()
	other := podWorld{newWorld(t), p.cluster}
	other.env = append(other.env, "KUBECONFIG="+p.variable("KUBECONFIG"))
	other.use(settings{"image": kubetest.Image})
	other.start()
	expect(t, "its volumes", len(other.volumes()), 0)
	other.stop()

	p.start()
	p.awaitCount(theClaims, 1)
	kept := p.volumes()[0]
	expect(t, "the work", strings.Join(kept.Unsaved, ","), "shop")
	expectIn(t, p.botmux("volumes"), "closed  shop")
	p.refusesToDelete("--force", kept.Name)
	p.botmux("volumes", "delete", "--force", kept.Session[:8])
	p.awaitCount(theClaims, 0)

	// A database from before a topic began makes orphans of its pod and its volume.
	p.stop()
	database := filepath.Join(p.home, "data")
	must(t, os.CopyFS(database+".old", os.DirFS(database)))
	topic := p.start().open("[[run touch notes.md]] [[say noted]]")
	p.answer(topic, "noted")
	p.stop()
	must(t, errors.Join(os.RemoveAll(database), os.Rename(database+".old", database)))
	p.bots[0]["allowedUsers"] = []string{"ou_nobody"} // or it would find the message again
	p.start()
	p.awaitCount(thePods, 0)
	expectIn(t, p.botmux("volumes"), "orphan  notes.md")
}

func doctorTriesTheManifestsAndTheRightsWithoutAPod(t *testing.T, p podWorld) {
	doctor := func() string { said, complaint, _ := p.try("doctor"); return said + complaint }
	p.start()
	expectIn(t, doctor(), "ok       host pods")
	for _, c := range []struct{ account, template, want string }{
		{"botmux", "      securityContext: {allowPrivilegeEscalation: true}\n      envFrom:", "violates PodSecurity"},
		{"botmux", "      envForm:", "envForm"},
		{"default", "      envFrom:", "cannot list"},
	} {
		p.stop()
		p.template("      envFrom:", c.template)
		p.use(settings{"template": "pod.yaml", "kubeconfig": p.cluster.Kubeconfig("botmux", c.account)})
		p.start()
		expectIn(t, doctor(), c.want)
	}
	expect(t, "what was made", len(p.cluster.UIDs(thePods))+len(p.cluster.UIDs(theClaims)), 0)
}

func claudeCodeResumesInANewPod(t *testing.T, p podWorld) {
	// The stand-in node has no image with an /etc/skel of ours, so an init container does what the Dockerfile does.
	p.template("  containers:", `  initContainers:
    - name: prepare
      image: botmux
      command: [sh, -c, 'cd && mkdir -p shop && { test -e .claude.json || echo "{\"hasCompletedOnboarding\": true}" >.claude.json; }']
  containers:`)
	p.use(settings{"template": "pod.yaml"})
	p.bots[0]["defaultWorkingDir"] = "~/shop"
	topic := p.start().open("first words [[say from a pod]]")
	p.answer(topic, "from a pod")
	p.settled(topic)
	p.reply(topic, "[[wait eviction]]")
	p.reach("eviction")
	p.evict()
	p.answer(topic, "这一轮被中断")
	p.reply(topic, "[[say from the next]]")
	p.answer(topic, "from the next")
	expectIn(t, fmt.Sprint(p.lastRequest().Parts), "first words")
}
