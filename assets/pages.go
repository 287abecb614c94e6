// Package assets holds the browser pages that share one look: the demo's chat and the dashboard.
package assets

import "embed"

// Pages has a folder for each page, and ui for what they share.
//
//go:embed ui demo dashboard
var Pages embed.FS
