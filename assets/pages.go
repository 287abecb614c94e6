// Package assets holds the browser pages that share one look: the demo's chat, the dashboard, the terminal and the diff.
package assets

import "embed"

// Pages has a folder for each page, and ui for what they share.
//
//go:embed ui demo dashboard terminal diff third_party/xterm/*.mjs third_party/xterm/*.css
var Pages embed.FS

// TerminalRefusal is the page for a link that does not work, with a %s for the reason in Chinese and one for English.
//
//go:embed terminal/refusal.html
var TerminalRefusal string

// Refusal is the page for a link to the dashboard or the demo that does not work, with a %s for which of them it is.
//
//go:embed ui/refusal.html
var Refusal string
