package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// LocalHost is what people call the daemon's own machine.
const LocalHost = "local"

// Host is an entry of config.json's hosts: another machine on which CLIs may run.
type Host struct {
	SSH        []string   `json:"ssh"`     // ssh's own arguments, such as user@box
	Command    []string   `json:"command"` // runs the program that is appended to it there
	Kubernetes Kubernetes `json:"kubernetes"`
	// Home is the folder there below which botmux keeps its files; ~/.botmux if empty.
	Home             string `json:"home"`
	KeepAliveSeconds int    `json:"keepAliveSeconds"`
}

// Kubernetes is a host that gives each session a pod and a volume.
type Kubernetes struct {
	Kubeconfig string `json:"kubeconfig"`
	Context    string `json:"context"`
	Namespace  string `json:"namespace"`
	Template   string `json:"template"` // a file with a Pod, and perhaps a PersistentVolumeClaim
	Image      string `json:"image"`    // replaces the template's
	// KeepDays is how long a closed session keeps a volume that holds no work; as long as it can be reopened if nil.
	KeepDays *int `json:"keepDays"`
}

// IsSet reports whether the entry says anything.
func (k Kubernetes) IsSet() bool { return k != Kubernetes{} }

func (k Kubernetes) check() error {
	switch {
	case k.Template == "" && k.Image == "":
		return errors.New(`"kubernetes" needs an "image", or a "template" that names one`)
	case k.KeepDays != nil && *k.KeepDays < 0:
		return errors.New(`"keepDays" must be 0 or more`)
	}
	return nil
}

// KeepAlive is how often a link is tested, and how long it has to answer.
func (h Host) KeepAlive() time.Duration {
	return time.Duration(min(cmp.Or(h.KeepAliveSeconds, 10), 3600)) * time.Second
}

// Check says why a host of that name cannot be used, if it cannot.
func (h Host) Check(name string) error {
	unfit := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	ways := min(len(h.SSH), 1) + min(len(h.Command), 1)
	switch {
	case name == "" || len(name) > 63 || strings.ContainsFunc(name, unfit):
		return fmt.Errorf("%q cannot name a host; use up to 63 letters, digits, -, _ and .", name)
	case name == LocalHost:
		return fmt.Errorf("%q is the name of this machine; give the host another", name)
	case h.Kubernetes.IsSet() && ways == 0 && h.Home != "":
		return errors.New(`"home" does not go with "kubernetes", where the worker's files lie on each session's volume; take it out`)
	case h.Kubernetes.IsSet() && ways == 0:
		return h.Kubernetes.check()
	case h.Kubernetes.IsSet() || ways != 1 || strings.Join(h.SSH, "")+strings.Join(h.Command, "") == "":
		return errors.New(`it needs exactly one of "ssh", "command" and "kubernetes", as in {"ssh": "user@box"} or {"kubernetes": {"image": "botmux"}}`)
	}
	return nil
}
