package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/host"
)

const (
	claims = "persistentvolumeclaims"
	// answerWithin is ours to enforce: with --request-timeout, kubectl no longer finds the cluster that it runs in.
	answerWithin = 45 * time.Second
	// mostOutput holds a list of thousands of pods. A pod itself has far less to say.
	mostOutput, mostFromPod = 64 << 20, 64 << 10
	longestCause            = 600
)

// place is where a host's pods are, and whose.
type place struct {
	installation, host string
	flags              []string // for kubectl
}

// locate fills in what the host's entry leaves to kubectl's current context, with what that was at the first use.
// Otherwise `kubectl config use-context` would move every topic to an empty volume in another cluster.
func (c *Cluster) locate(ctx context.Context) (place, error) {
	c.mu.Lock()
	known := c.place
	c.mu.Unlock()
	if known != nil {
		return *known, nil
	}
	id, err := c.Installation()
	at := place{installation: id, host: c.Name}
	if c.Kubeconfig != "" {
		at.flags = []string{"--kubeconfig=" + c.Home.ReadPath(c.Kubeconfig, c.Home.Dir)}
	}
	name, namespace := c.Context, c.Namespace
	if err == nil && (name == "" || namespace == "") {
		var first string
		first, err = c.Remember(digest(c.Name, c.Kubeconfig, c.Context), func() (string, error) { return c.current(ctx, at) })
		firstNamespace, firstName, _ := strings.Cut(first, "/")
		name, namespace = cmp.Or(name, firstName), cmp.Or(namespace, firstNamespace)
	}
	if err != nil {
		return at, err
	}
	if name != "" { // inside a cluster, there is none
		at.flags = append(at.flags, "--context="+name)
	}
	if namespace != "" {
		at.flags = append(at.flags, "--namespace="+namespace)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.place = &at
	return at, nil
}

// current returns the namespace and the context that kubectl would use now, with a slash between them.
func (c *Cluster) current(ctx context.Context, at place) (string, error) {
	var settings struct {
		Current  string `json:"current-context"`
		Contexts []struct {
			Name    string
			Context struct{ Namespace string }
		}
	}
	out, err := c.kubectl(ctx, at, nil, "config", "view", "--output=json")
	if err == nil {
		err = json.Unmarshal(out, &settings)
	}
	name := cmp.Or(c.Context, settings.Current)
	for _, listed := range settings.Contexts {
		if listed.Name == name {
			return cmp.Or(listed.Context.Namespace, "default") + "/" + name, nil
		}
	}
	if err == nil && (name != "" || c.Home.Env["KUBERNETES_SERVICE_HOST"] == "") {
		err = noContext.With(cmp.Or(name, "current-context"))
	}
	return "/", err
}

func (c *Cluster) kubectl(ctx context.Context, at place, input []byte, args ...string) ([]byte, error) {
	return c.execute(ctx, input, slices.Concat(at.flags, args))
}

func (c *Cluster) runKubectl(ctx context.Context, input []byte, args []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	stdout, stderr := &capped{room: mostOutput}, &capped{room: mostFromPod}
	if slices.Contains(args, "exec") {
		stdout.room = mostFromPod
	}
	cmd := exec.CommandContext(ctx, "kubectl", args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = host.Environ(c.Home.Env), bytes.NewReader(input), stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that no login plugin can ask at our terminal
	cmd.Cancel, cmd.WaitDelay = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, time.Second
	switch err := cmd.Run(); {
	case err == nil:
		return stdout.kept, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, noKubectl
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, noAnswer
	default:
		return stdout.kept, texts.Verbatim(cmp.Or(complaint(string(stderr.kept)), "kubectl: "+err.Error()))
	}
}

// capped refuses more than it has room for.
type capped struct {
	kept []byte
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.kept)+len(p) > c.room {
		return 0, host.ErrTooLarge
	}
	c.kept = append(c.kept, p...)
	return len(p), nil
}

// complaint is kubectl's error without its log lines, whose times would make each failure look like a new one.
func complaint(stderr string) string {
	noise := regexp.MustCompile(`(?m)^([IWE]\d{4} \d\d:|Warning: ).*$|error when creating "STDIN": `)
	return brief(noise.ReplaceAllString(stderr, ""))
}

func brief(cause string) string {
	return bridge.Shorten(strings.Join(strings.Fields(strings.ToValidUTF8(cause, "")), " "), longestCause)
}

// get reads objects. kubectl prints nothing, one or a list.
func (c *Cluster) get(ctx context.Context, at place, what ...string) (found []*object, err error) {
	out, err := c.kubectl(ctx, at, nil, slices.Concat([]string{"get"}, what, []string{"--ignore-not-found", "--output=json"})...)
	if err != nil {
		return nil, err
	}
	var one struct {
		object
		Items []*object
	}
	switch err := json.NewDecoder(bytes.NewReader(out)).Decode(&one); {
	case errors.Is(err, io.EOF):
		return nil, nil
	case err != nil || strings.HasSuffix(one.Kind, "List"):
		return one.Items, err
	}
	return []*object{&one.object}, nil
}

// find returns nil for what the API server says does not exist.
func (c *Cluster) find(ctx context.Context, at place, session string) (pod, claim *object, err error) {
	found, err := c.get(ctx, at, "pod/"+at.name(session), claims+"/"+at.name(session))
	for _, o := range found {
		if o.Kind == podKind {
			pod = o
		} else {
			claim = o
		}
	}
	return pod, claim, err
}

func (c *Cluster) create(ctx context.Context, at place, manifest []byte, flags ...string) error {
	_, err := c.kubectl(ctx, at, manifest, append([]string{"create", "--filename=-"}, flags...)...)
	if err != nil && strings.Contains(err.Error(), "(AlreadyExists)") { // the kubectl of a killed daemon has made it
		return nil
	}
	return err
}

func (c *Cluster) remove(ctx context.Context, at place, resource, name string) error {
	_, err := c.kubectl(ctx, at, nil, "delete", resource, name, "--ignore-not-found", "--wait=false")
	return err
}
