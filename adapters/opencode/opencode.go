// Package opencode adapts OpenCode. Its TUI stays in the pane, while messages,
// answers and approvals go through the local API of that same process. A process
// that botmux did not start has no API: it is typed into, and read from its database.
package opencode

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/skills"
)

// The files in a launch's run directory.
const (
	accessFile       = "opencode-api.json"
	conversationFile = "opencode-conversation" // ahead of the checkpoint, since we create conversations ourselves
	claimFile        = "opencode-claim"        // the token of the last message that we set out to send
	instructionsFile = "instructions.md"
	skillsDir        = "skills"
)

// Adapter is the adapters.Adapter of OpenCode.
type Adapter struct{}

// Traits has no TypeAhead: OpenCode gives no message back while a turn runs.
func (Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		ID: "opencode", Name: "OpenCode", Binary: "opencode",
		InjectsContext:  true,
		Direct:          true,
		ToolPolicy:      true,
		Effort:          true,
		Efforts:         []string{"minimal", "low", "medium", "high", "xhigh", "max"},
		Modes:           adapters.Modes(),
		ProviderInModel: true,
		Settle:          10 * time.Second,
		ResumeFailures:  []string{"Session not found"},
		PathVars:        []string{"XDG_DATA_HOME", "OPENCODE_DB", "XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_PERMISSION"},
	}
}

// Launch opens the API on a free loopback port, behind a password of this process's own.
func (a Adapter) Launch(spec adapters.LaunchSpec) (adapters.Launch, error) {
	if err := a.CheckTools(spec.Tools); err != nil {
		return adapters.Launch{}, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return adapters.Launch{}, fmt.Errorf("find a port for OpenCode: %w", err)
	}
	if spec.Model == "" && spec.Reset {
		spec.Model = configuredModel(spec)
	}
	if spec.Mode == adapters.ModePlan {
		spec.Carried = append(spec.CarriedBesides("--agent"), "--agent=plan")
	} else if strings.HasSuffix(strings.Join(adapters.Flags(spec.Carried, "--agent"), "="), "=plan") {
		spec.Carried = spec.CarriedBesides("--agent")
	}
	api := access{Port: listener.Addr().(*net.TCPAddr).Port, Password: rand.Text(), Model: spec.Model, Variant: spec.Effort, Tools: spec.Tools}
	config, configErr := launchConfig(spec)
	record, _ := json.Marshal(api)
	write := func(name, text string) error {
		return os.WriteFile(filepath.Join(spec.RunDir, name), []byte(text), 0o600)
	}
	err = errors.Join(configErr, listener.Close(), skills.Install(filepath.Join(spec.RunDir, skillsDir), spec.Confined()),
		write(accessFile, string(record)), write(conversationFile, spec.Conversation), write(instructionsFile, spec.Instructions))
	if err != nil {
		return adapters.Launch{}, err
	}
	args := []string{"--hostname", "127.0.0.1", "--port", strconv.Itoa(api.Port)}
	if spec.Conversation != "" {
		args = append(args, "--session", spec.Conversation)
	}
	if spec.Bypass {
		args = append(args, "--auto")
	}
	env := map[string]string{"OPENCODE_SERVER_USERNAME": apiUser, "OPENCODE_SERVER_PASSWORD": api.Password, configVariable: config}
	if (spec.Effort != "" || spec.Reset) && !spec.Confined() { // a sandbox has a HOME of its own
		env[stateVariable], err = ownState(spec)
	}
	return adapters.Launch{Args: append(args, spec.Carried...), Env: env, Conversation: spec.Conversation}, err
}

// ResumeCommand implements adapters.Adapter.
func (Adapter) ResumeCommand(conversation string) []string {
	return []string{"opencode", "--session", conversation}
}

// Recognize leaves out the servers and batch modes, which have no TUI.
func (Adapter) Recognize(argv []string) bool {
	return adapters.Runs(argv, "opencode", ".opencode") && len(adapters.Switches(argv, "serve", "web", "run", "acp", "db")) == 0
}

// Open implements adapters.Adapter.
func (Adapter) Open(instance adapters.Instance) (adapters.Conn, error) {
	base := common{instance: instance, history: resume(instance)}
	if instance.RunDir == "" {
		return &typedConn{common: base}, nil
	}
	return connect(base)
}
