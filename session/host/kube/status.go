package kube

import (
	"cmp"
	"context"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/session/host"
)

const (
	podKind   = "Pod"
	claimKind = "PersistentVolumeClaim"
)

// object is what we read of a pod, a claim or an event.
type object struct {
	Kind     string
	Metadata struct {
		Name, UID         string
		Annotations       map[string]string
		CreationTimestamp time.Time
		DeletionTimestamp string
	}
	Spec struct {
		Resources struct{ Requests struct{ Storage string } }
	}
	Status struct {
		cause
		Phase      string
		Conditions []struct {
			cause
			Type, Status string
		}
		InitContainerStatuses, ContainerStatuses []container
	}

	// Only an event has these.
	cause
	LastTimestamp string
}

type cause struct {
	Reason, Message string
	ExitCode        int // of a container that has ended
}

func (c cause) text() texts.Text {
	words := texts.Verbatim(c.Reason)
	if c.Message != "" {
		words = texts.Verbatim(brief(cmp.Or(c.Reason, "Error") + ": " + c.Message))
	}
	if c.ExitCode != 0 {
		return withStatus.With(words, c.ExitCode)
	}
	return words
}

type container struct {
	Name             string
	State, LastState struct {
		Running             *struct{}
		Waiting, Terminated *cause
	}
}

// A nil object is neither leaving, nor ended, nor running.
func (o *object) leaving() bool { return o != nil && o.Metadata.DeletionTimestamp != "" }

func (o *object) ended() bool {
	return o != nil && !o.leaving() && (o.Status.Phase == "Failed" || o.Status.Phase == "Succeeded")
}

// runs stays true for a pod whose node has fallen silent, until Kubernetes gives it up.
func (o *object) runs() bool {
	return o != nil && !o.leaving() && !o.ended() && slices.ContainsFunc(o.Status.ContainerStatuses, func(c container) bool {
		return c.Name == o.Metadata.Annotations[containerNote] && c.State.Running != nil
	})
}

// fate is why a pod has ended.
func (o *object) fate() texts.Text {
	if o.Status.Reason != "" {
		return o.Status.text()
	}
	for _, c := range slices.Concat(o.Status.InitContainerStatuses, o.Status.ContainerStatuses) {
		if end := c.State.Terminated; end != nil && end.ExitCode != 0 {
			return end.text()
		}
	}
	return texts.Verbatim(o.Status.Phase)
}

// obstacle is what a pod's own status says keeps it from running.
func (o *object) obstacle() texts.Text {
	for _, condition := range o.Status.Conditions {
		if condition.Type == "PodScheduled" && condition.Status == "False" {
			return podIsPending.With(condition.text())
		}
	}
	for _, c := range slices.Concat(o.Status.InitContainerStatuses, o.Status.ContainerStatuses) {
		waiting, end := c.State.Waiting, cmp.Or(c.State.Terminated, c.LastState.Terminated)
		switch {
		case waiting != nil && waiting.Reason == "CrashLoopBackOff" && end != nil, c.State.Terminated != nil && end.ExitCode != 0:
			return containerEnds.With(c.Name, end.text(), o.Metadata.Name)
		case waiting != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason):
			return cannotStart.With(c.Name, waiting.text())
		}
	}
	return podIsStarting
}

// explain adds the newest warning about a volume that is not there yet, or about a pod whose status names no cause.
func (c *Cluster) explain(ctx context.Context, at place, awaits texts.Text, pod, claim *object) texts.Text {
	about := pod
	if claim != nil && claim.Status.Phase == "Pending" {
		about = claim
	} else if pod == nil || awaits != podIsStarting {
		return awaits
	}
	events, _ := c.get(ctx, at, "events", "--field-selector=type=Warning,involvedObject.uid="+about.Metadata.UID) // they are a courtesy
	events = slices.DeleteFunc(events, func(e *object) bool { return e.Reason == "FailedScheduling" })            // the status has that while it holds
	if len(events) == 0 {
		return awaits
	}
	newest := slices.MaxFunc(events, func(a, b *object) int { return cmp.Compare(a.LastTimestamp, b.LastTimestamp) })
	return withWarning.With(awaits, newest.text())
}

func (o *object) disk() host.Disk {
	disk := host.Disk{
		Session: o.Metadata.Annotations[sessionNote], Name: o.Metadata.Name, Created: o.Metadata.CreationTimestamp, Size: o.Spec.Resources.Requests.Storage,
	}
	disk.Unsaved, disk.Checked = readUnsaved(o.Metadata.Annotations[unsavedNote])
	return disk
}
