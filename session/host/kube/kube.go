// Package kube gives each session a pod, and a volume that outlives it, through the user's kubectl.
// It keeps no record of them: their names follow from the session, and labels find the rest.
package kube

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/session/backoff"
	"botmux/session/host"
	"botmux/store/config"
)

const (
	installationLabel = "botmux/installation"
	hostLabel         = "botmux/host"
	sessionNote       = "botmux/session"
	// templateNote is a digest of what a pod was made from.
	templateNote = "botmux/template"
	// unsavedNote lists, in JSON, the work on a volume. It is taken off before a worker can write there, so it is never stale.
	unsavedNote = "botmux/unsaved"
	// containerNote tells kubectl exec which container is ours.
	containerNote = "kubectl.kubernetes.io/default-container"
)

const (
	// After patience, a pod that does not run counts as a host that is away, of which the topic is told. It is still waited for.
	patience = 2 * time.Minute
	// Events are read only for a pod that has taken longer than slow.
	slow                      = 3 * time.Second
	shortestPoll, longestPoll = 200 * time.Millisecond, 5 * time.Second
)

// Config describes a Cluster.
type Config struct {
	config.Kubernetes
	Name string // of the host
	Home config.Home
	Log  *slog.Logger
	// Installation tells this daemon's pods from those of others.
	Installation func() (string, error)
	// Remember returns the first value that it was ever given for a key.
	Remember func(key string, value func() (string, error)) (string, error)
}

// Cluster is a host.Depot in one namespace.
type Cluster struct {
	Config
	execute func(ctx context.Context, input []byte, args []string) ([]byte, error)

	mu     sync.Mutex
	place  *place // nil until kubectl is first used
	source []byte // of the template that was read last
	parsed []byte // the same, as JSON
}

var (
	_ host.Depot   = (*Cluster)(nil)
	_ host.Checker = (*Cluster)(nil)
)

// New starts nothing, and calls nothing of its Config.
func New(config Config) *Cluster {
	c := &Cluster{Config: config}
	c.execute = c.runKubectl
	return c
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// name is that of a session's pod and of its claim. It begins with the session's id as `botmux list` shows it.
func (p place) name(session string) string {
	short := regexp.MustCompile(`^[a-z0-9]{0,8}`).FindString(session)
	return "botmux-" + short + "-" + digest(p.installation, p.host, session)
}

func (p place) labels() map[string]string {
	return map[string]string{"app.kubernetes.io/managed-by": "botmux", installationLabel: p.installation, hostLabel: digest(p.host)}
}

// Command implements host.Transport. A new volume first gets the image's /etc/skel, as a new user's home would.
func (c *Cluster) Command(session string) []string {
	c.mu.Lock()
	at := *cmp.Or(c.place, &place{}) // Prepare has found it
	c.mu.Unlock()
	const enter = `[ -e "$HOME/.botmux" ] || cp -Rn /etc/skel/. "$HOME" 2>/dev/null; exec "$@"`
	return slices.Concat([]string{"kubectl"}, at.flags, []string{"exec", "--stdin", "--quiet", at.name(session), "--", "sh", "-c", enter, "sh"})
}

// Prepare implements host.Fleet.
func (c *Cluster) Prepare(ctx context.Context, session string, progress func(texts.Text)) error {
	at, err := c.locate(ctx)
	if err != nil {
		return err
	}
	for began, first := time.Now(), true; ; first = false {
		pod, claim, err := c.find(ctx, at, session)
		if err != nil {
			return err
		}
		if pod.runs() {
			return c.note(ctx, at, claim, nil)
		}
		awaits, err := c.advance(ctx, at, session, pod, claim)
		switch waited := time.Since(began); {
		case err != nil:
			return err
		case pod.ended() && !first:
			return awaits // so that pods that end at once are not made in a rush
		case waited > slow:
			if awaits = c.explain(ctx, at, awaits, pod, claim); waited > patience {
				return awaits
			}
		}
		if progress(awaits); !backoff.Sleep(ctx, min(max(time.Since(began)/8, shortestPoll), longestPoll)) {
			return ctx.Err()
		}
	}
}

// advance takes the next step towards a pod that runs, and says what that waits for.
// A pod is never deleted by force, so two cannot work on one volume, even when a node is cut off.
func (c *Cluster) advance(ctx context.Context, at place, session string, pod, claim *object) (awaits texts.Text, err error) {
	switch {
	case pod.leaving():
		return podIsLeaving, nil
	case pod.ended():
		return podHasEnded.With(pod.fate()), c.remove(ctx, at, "pod", pod.Metadata.Name)
	case claim.leaving() && pod != nil:
		return claimIsLeaving, c.remove(ctx, at, "pod", pod.Metadata.Name)
	case claim.leaving():
		return claimIsLeaving, nil
	}
	wanted, err := c.manifests(ctx, at, session)
	if err == nil && claim == nil {
		err = c.create(ctx, at, wanted.claim)
	}
	switch {
	case err != nil:
		return awaits, err
	case pod == nil:
		return podIsStarting, c.create(ctx, at, wanted.pod)
	case pod.Metadata.Annotations[templateNote] != wanted.digest: // the owner may have mended what kept it from running
		return podIsLeaving, c.remove(ctx, at, "pod", pod.Metadata.Name)
	}
	return pod.obstacle(), nil
}

// Suspend implements host.Fleet. While the pod still runs, it has the volume searched for work.
func (c *Cluster) Suspend(ctx context.Context, session string) error {
	at, err := c.locate(ctx)
	if err != nil {
		return err
	}
	pod, claim, err := c.find(ctx, at, session)
	if err != nil || pod == nil || pod.leaving() {
		return err
	}
	if pod.runs() && claim != nil {
		if err := c.inspect(ctx, at, claim); err != nil {
			c.Log.Warn("a volume cannot be searched for work", "host", c.Name, "volume", claim.Metadata.Name, "error", err)
		}
	}
	return c.remove(ctx, at, "pod", pod.Metadata.Name)
}

func (c *Cluster) inspect(ctx context.Context, at place, claim *object) error {
	worker := path.Join(".botmux", "workers", c.Name+"-"+at.installation, "bin", "botmux")
	out, err := c.kubectl(ctx, at, nil, "exec", "--quiet", claim.Metadata.Name, "--",
		"sh", "-c", `exec "$HOME/$0" "$@"`, worker, host.Subcommand, "--unsaved")
	if err != nil {
		return err
	}
	unsaved, valid := readUnsaved(string(out))
	if !valid {
		return errors.New("the pod's answer makes no sense")
	}
	encoded, _ := json.Marshal(unsaved)
	return c.note(ctx, at, claim, new(string(encoded)))
}

// note sets a claim's unsavedNote, or takes it off.
func (c *Cluster) note(ctx context.Context, at place, claim *object, unsaved *string) error {
	if claim == nil || unsaved == nil && claim.Metadata.Annotations[unsavedNote] == "" {
		return nil
	}
	patch, _ := json.Marshal(tree{"metadata": tree{"annotations": tree{unsavedNote: unsaved}}})
	_, err := c.kubectl(ctx, at, nil, "patch", claims, claim.Metadata.Name, "--type=merge", "--patch="+string(patch))
	return err
}

// Disks implements host.Depot. A pod that has lost its claim is listed too.
func (c *Cluster) Disks(ctx context.Context) ([]host.Disk, error) {
	at, err := c.locate(ctx)
	if err != nil {
		return nil, err
	}
	found, err := c.get(ctx, at, claims+",pods", "--selector="+installationLabel+"="+at.installation+","+hostLabel+"="+digest(at.host))
	disks := map[string]host.Disk{}
	for _, o := range found {
		session := o.Metadata.Annotations[sessionNote]
		if o.leaving() || o.Metadata.Name != at.name(session) { // such as a copy that somebody has made of ours
			continue
		}
		disk, listed := disks[session]
		if o.Kind == claimKind || !listed {
			disk = o.disk()
		}
		disk.Running = disks[session].Running || o.Kind == podKind
		disks[session] = disk
	}
	return slices.SortedFunc(maps.Values(disks), func(a, b host.Disk) int { return a.Created.Compare(b.Created) }), err
}

// Erase implements host.Depot.
func (c *Cluster) Erase(ctx context.Context, session string, force bool) (bool, error) {
	at, err := c.locate(ctx)
	if err != nil {
		return false, err
	}
	_, claim, err := c.find(ctx, at, session)
	if err == nil && claim != nil {
		if !force && !claim.disk().Spare() {
			return false, nil
		}
		err = c.remove(ctx, at, claims, claim.Metadata.Name)
	}
	return err == nil, err
}

// Check implements host.Checker. The API server judges the manifests, and stores nothing.
func (c *Cluster) Check(ctx context.Context) error {
	at, err := c.locate(ctx)
	if err != nil {
		return err
	}
	wanted, err := c.manifests(ctx, at, "check")
	if err == nil {
		_, err = c.Disks(ctx)
	}
	if err == nil {
		err = errors.Join(c.create(ctx, at, wanted.claim, "--dry-run=server"), c.create(ctx, at, wanted.pod, "--dry-run=server"))
	}
	for _, right := range []string{"create pods --subresource=exec", "delete pods", "patch " + claims} {
		if err != nil {
			break
		}
		var answer []byte
		if answer, err = c.kubectl(ctx, at, nil, strings.Fields("auth can-i "+right)...); strings.HasPrefix(string(answer), "no") {
			err = lacksRight.With(right)
		}
	}
	return err
}
