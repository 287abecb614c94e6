package config

import (
	"cmp"
	"encoding/json"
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
	SSH        []string        `json:"ssh"`     // ssh's own arguments, such as user@box
	Command    []string        `json:"command"` // runs the program that is appended to it there
	Kubernetes json.RawMessage `json:"kubernetes"`
	// Home is the folder there below which botmux keeps its files; ~/.botmux if empty.
	Home             string `json:"home"`
	KeepAliveSeconds int    `json:"keepAliveSeconds"`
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
	ways := min(len(h.SSH), 1) + min(len(h.Command), 1) + min(len(h.Kubernetes), 1)
	switch {
	case name == "" || len(name) > 63 || strings.ContainsFunc(name, unfit):
		return fmt.Errorf("%q cannot name a host; use up to 63 letters, digits, -, _ and .", name)
	case name == LocalHost:
		return fmt.Errorf("%q is the name of this machine; give the host another", name)
	case len(h.Kubernetes) > 0:
		return errors.New(`this botmux cannot use "kubernetes" yet; give it "ssh" or "command"`)
	case ways != 1 || strings.Join(h.SSH, "")+strings.Join(h.Command, "")+string(h.Kubernetes) == "":
		return errors.New(`it needs exactly one of "ssh" and "command", as in {"ssh": "user@box"}`)
	}
	return nil
}
