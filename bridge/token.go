package bridge

import (
	"crypto/rand"
	"strings"
)

const (
	// TokenPrefix begins every token.
	TokenPrefix   = "bmx-"
	tokenLetters  = 10
	tokenAlphabet = "abcdefghijklmnopqrstuvwxyz234567"
)

// NewToken returns a token for a message: short, unique, and unchanged by any escaping.
func NewToken() string {
	return TokenPrefix + strings.ToLower(rand.Text()[:tokenLetters])
}

// HasToken reports whether text holds any token, which marks it as typed by botmux.
func HasToken(text string) bool {
	for {
		_, rest, found := strings.Cut(text, TokenPrefix)
		if !found {
			return false
		}
		if len(rest) >= tokenLetters && strings.Trim(rest[:tokenLetters], tokenAlphabet) == "" {
			return true
		}
		text = rest
	}
}
