package scratchtest

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// confine starts cmd in a new network namespace, with the one capability that enter needs.
func confine(cmd *exec.Cmd) {
	cmd.Env = append(cmd.Env, stageVariable+"="+stageEntering)
	attr := &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWNET,
		Credential:  unprivileged(),
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
	}
	if attr.Credential == nil {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	}
	cmd.SysProcAttr = attr
}

// enter brings loopback up and starts this binary afresh, which is the only way
// to rid all of its threads of the capability. It returns only if that fails.
func enter() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback); err != nil {
		return err
	}
	runtime.LockOSThread()
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	return syscall.Exec(os.Args[0], os.Args, os.Environ())
}
