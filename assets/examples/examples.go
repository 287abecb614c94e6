// Package examples holds the workflows that every installation can run.
package examples

import "embed"

// Workflows has one <id>.workflow.json for each.
//
//go:embed *.workflow.json
var Workflows embed.FS
