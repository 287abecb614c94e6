// Package kubernetes holds what an owner applies to a cluster.
package kubernetes

import "embed"

// Template serves a host that names an image and no template.
//
//go:embed template.yaml
var Template []byte

// Manifests are the files to apply. Only tests use them, so the linker leaves them out of the binary.
//
//go:embed rbac.yaml network-policy.yaml daemon.yaml
var Manifests embed.FS
