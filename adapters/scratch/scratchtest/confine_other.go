//go:build !linux

package scratchtest

import (
	"errors"
	"os/exec"
	"syscall"
)

func confine(cmd *exec.Cmd) {
	cmd.Env = append(cmd.Env, stageVariable+"="+stageInside)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: unprivileged()}
}

func enter() error { return errors.ErrUnsupported }
