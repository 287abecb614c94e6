// Package config knows where botmux keeps its files, and reads those that the
// user edits: bots.json, config.json and .env.
package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Home is the directory that holds everything of one installation, and the
// environment that it was found in. Home{Dir: dir} is one with no environment.
type Home struct {
	Dir    string            // absolute
	Env    map[string]string // the process's
	DotEnv map[string]string // from .env

	skipped []int // the lines of .env that make no sense
}

// FindHome returns BOTMUX_HOME, or else ~/.botmux. It creates nothing.
func FindHome(environ []string) (Home, error) {
	home := Home{Env: map[string]string{}}
	for _, entry := range environ {
		key, value, _ := strings.Cut(entry, "=")
		home.Env[key] = value
	}
	if home.Env["BOTMUX_HOME"] == "" && home.UserDir() == "" {
		return home, errors.New("neither BOTMUX_HOME nor HOME is set")
	}
	var err error
	if home.Dir, err = filepath.Abs(home.ReadPath(cmp.Or(home.Env["BOTMUX_HOME"], "~/.botmux"))); err != nil {
		return home, err
	}
	dotEnv, err := dotEnvText(home.Path(".env"))
	home.DotEnv, home.skipped = parseDotEnv(dotEnv)
	return home, err
}

// Getenv returns a variable from the environment, or else from .env.
func (h Home) Getenv(key string) string { return cmp.Or(h.Env[key], h.DotEnv[key]) }

// IsOn reports whether a variable that is a switch is set, and not to a word for off.
func (h Home) IsOn(key string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(h.Getenv(key)))
}

// settingVariables are the variables that set botmux up.
func settingVariables() []string {
	return []string{
		"BOTS_CONFIG", "BACKEND_TYPE", "WEB_HOST", "WEB_EXTERNAL_HOST", "WEB_EXTERNAL_PORT", "BOTMUX_WEB_PROXY_BASE_PORT", "BOTMUX_PUBLIC_URL",
		"BOTMUX_WEBHOOK_LISTEN", "BOTMUX_WEBHOOK_URL",
		"WEB_TLS_CERT", "WEB_TLS_KEY",
		"BOTMUX_SCHEDULE_TIMEZONE", "BOTMUX_WORKFLOW_RUNS_DIR", "BOTMUX_REQUIRE_MENTION_DECISION", "BOTMUX_ADOPT_SOCKET",
	}
}

// Variables returns, as NAME=value, the home and those settings that came from
// the environment, so that another botmux process can be given the same. None is a secret.
func (h Home) Variables() []string {
	variables := []string{"BOTMUX_HOME=" + h.Dir}
	for _, name := range append(settingVariables(), "TZ") {
		if value := h.Env[name]; value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// InSession reports whether this process runs under one of botmux's CLIs.
func (h Home) InSession() bool { return h.Env["BOTMUX_SESSION_ID"] != "" || h.Env["BOTMUX"] == "1" }

// UserDir is the user's home directory.
func (h Home) UserDir() string {
	if dir := h.Env["HOME"]; dir != "" {
		return dir
	}
	dir, _ := os.UserHomeDir()
	return dir
}

// Expand replaces a leading ~ with the user's home directory. For what a person typed, see ReadPath.
func (h Home) Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(h.UserDir(), path[1:])
	}
	return path
}

// Path names a file in the home.
func (h Home) Path(parts ...string) string { return filepath.Join(h.Dir, filepath.Join(parts...)) }

// BotsFile is the list of bots.
func (h Home) BotsFile() string { return h.override("BOTS_CONFIG", "bots.json") }

// SettingsFile holds the settings of the whole installation.
func (h Home) SettingsFile() string { return h.Path("config.json") }

// BinDir holds the botmux command, and is on every CLI's PATH.
func (h Home) BinDir() string { return h.Path("bin") }

// LogFile is the daemon's current log.
func (h Home) LogFile() string { return h.Path("logs", "botmux.log") }

// RunDir holds what is of use only to running processes.
func (h Home) RunDir() string { return h.Path("run") }

// DataDir holds the durable state.
func (h Home) DataDir() string { return h.Path("data") }

// Database is the store's file.
func (h Home) Database() string { return h.Path("data", "botmux.db") }

// AttachmentsDir holds one folder per message that came with files.
func (h Home) AttachmentsDir() string { return h.Path("data", "attachments") }

// WorkflowsDir holds the user's workflow definitions.
func (h Home) WorkflowsDir() string { return h.Path("workflows") }

// WorkflowRunsDir holds the logs of workflow runs. It is not the workflow-runs
// folder of botmux for Node, whose logs have another format.
func (h Home) WorkflowRunsDir() string { return h.override("BOTMUX_WORKFLOW_RUNS_DIR", "data/runs") }

// ID tells this home from others, in names that live outside it.
func (h Home) ID() string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(h.Dir))) }

// maxSocketPath is below what both Linux and macOS allow.
const maxSocketPath = 100

// Socket returns the path for a Unix socket: in RunDir, or under /tmp where that
// would be too long. Pass its directory to PrivateDir before using it.
func (h Home) Socket(name string) string {
	if path := filepath.Join(h.RunDir(), name+".sock"); len(path) <= maxSocketPath {
		return path
	}
	return fmt.Sprintf("/tmp/botmux-%d-%s/%s.sock", os.Getuid(), h.ID(), name)
}

// override resolves a relative path against the home, so that the daemon and
// the commands agree wherever each was started.
func (h Home) override(variable, fallback string) string {
	return cmp.Or(h.ReadPath(h.Getenv(variable), h.Dir), h.Path(fallback))
}
