package demo

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"botmux/control"
	"botmux/lark/api"
	"botmux/session/backoff"
	"botmux/store/config"
)

const (
	// downTime is long enough to see, on the page, that the daemon is gone.
	downTime    = 2 * time.Second
	stopTimeout = 10 * time.Second
	webPortVar  = "BOTMUX_WEB_PROXY_BASE_PORT"
)

// daemonProcess is `botmux run` as a child. Being a process of its own, it can
// have an environment of its own, and be killed for real.
type daemonProcess struct {
	self, dir string
	home      config.Home
	env       []string
	crashes   chan struct{}
}

// Run keeps the daemon running. It fails if the daemon ends unasked.
func (p *daemonProcess) Run(ctx context.Context) error {
	for {
		crashed, err := p.runOnce(ctx)
		if !crashed {
			return err
		}
		if !backoff.Sleep(ctx, downTime) {
			return nil
		}
	}
}

func (p *daemonProcess) runOnce(ctx context.Context) (crashed bool, err error) {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, p.self, "run", "--quiet")
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = p.dir, p.env, &output, stopTimeout
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl+C reaches it through us, in order
	if err := cmd.Start(); err != nil {
		return false, err
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // cmd.ProcessState says how
		close(ended)
	}()
	select {
	case <-p.crashes:
		p.keepWebPort(ctx)
		_ = cmd.Process.Kill()
		<-ended
		return true, nil
	case <-ended:
		if ctx.Err() != nil {
			return false, nil
		}
		return false, fmt.Errorf("the daemon ended with %v: %s", cmd.ProcessState, strings.TrimSpace(output.String()))
	}
}

// keepWebPort has the next daemon listen where this one happened to, so that the links on old cards still open.
func (p *daemonProcess) keepWebPort(ctx context.Context) {
	status, err := control.GetStatus.Call(ctx, control.NewClient(p.home, 0), api.None{})
	if web, malformed := url.Parse(status.WebURL); err == nil && malformed == nil && web.Port() != "" {
		p.env = append(p.env, webPortVar+"="+web.Port())
	}
}

// crash kills the daemon as kill -9 does, if it is running.
func (p *daemonProcess) crash() {
	select {
	case p.crashes <- struct{}{}:
	default:
	}
}
