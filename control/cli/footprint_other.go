//go:build !linux

package cli

func shedPages() {}
