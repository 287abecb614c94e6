package alerts

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Verify is what a webhook takes as proof that the sender knows its secret.
type Verify string

// The values of Verify.
const (
	// VerifyAny takes a token or a signature. Whichever of them a request has must be right.
	VerifyAny Verify = ""
	// VerifyToken looks at no signature, as a connector of botmux for Node does. Its sender may sign with another secret.
	VerifyToken Verify = "token"
	// VerifySignature takes no token, so the secret never travels.
	VerifySignature Verify = "signature"
)

// Signing names the headers of the signature that botmux for Node defined. What it leaves empty has the usual value.
type Signing struct {
	SignatureHeader  string `json:"signatureHeader,omitempty"`
	TimestampHeader  string `json:"timestampHeader,omitempty"`
	NonceHeader      string `json:"nonceHeader,omitempty"`
	ToleranceSeconds int    `json:"toleranceSeconds,omitempty"`
}

func (s Signing) tolerance() time.Duration {
	return time.Duration(cmp.Or(s.ToleranceSeconds, 300)) * time.Second
}

// fresh reports whether a timestamp, in seconds or milliseconds, is close enough to now.
func (s Signing) fresh(stamp string, now time.Time) bool {
	seconds, err := strconv.ParseFloat(stamp, 64)
	if seconds > 1e10 {
		seconds /= 1000
	}
	return err == nil && seconds >= float64(now.Add(-s.tolerance()).Unix()) && seconds <= float64(now.Add(s.tolerance()).Unix())
}

func token(r *http.Request) string {
	_, password, _ := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		password = strings.TrimSpace(rest)
	}
	return cmp.Or(r.PathValue("token"), r.URL.Query().Get("token"), r.Header.Get("X-Botmux-Token"), r.Header.Get("X-Gitlab-Token"), password)
}

// A proof is what a request's credentials come to.
type proof struct {
	right, wrong bool
	// once holds what no second event may have: a signature with a timestamp, and its nonce.
	once []string
}

func (p *proof) note(right bool) { p.right, p.wrong = p.right || right, p.wrong || !right }

func (p proof) holds() bool { return p.right && !p.wrong }

// prove checks every credential of a request, in time that does not depend on how much of one is right.
func (h record) prove(r *http.Request, body []byte, now time.Time) (p proof) {
	same := func(given string) bool {
		a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(h.Secret))
		return hmac.Equal(a[:], b[:])
	}
	if given := token(r); given != "" && h.Verify != VerifySignature {
		p.note(same(given))
	}
	if h.Verify == VerifyToken {
		return p
	}
	if given := r.Header.Get("X-Gitlab-Token"); given != "" && h.Verify != VerifySignature {
		p.note(same(given))
	}
	// What was signed with a timestamp must not pass, later, as a signed body that begins with one.
	stamped := len(body)-len(bytes.TrimLeft(body, "0123456789")) >= 10
	if given := r.Header.Get("X-Hub-Signature-256"); given != "" {
		p.note(signs(given, h.mac("", body)) && !stamped)
	}
	if given := cmp.Or(r.Header.Get("X-Grafana-Alerting-Signature"), r.Header.Get("X-Grafana-Alert-Signature")); given != "" {
		if stamp := r.Header.Get("X-Grafana-Alerting-Timestamp"); stamp != "" {
			p.note(signs(given, h.mac(stamp+":", body)) && h.Signing.fresh(stamp, now))
		} else {
			p.note(signs(given, h.mac("", body)) && !stamped)
		}
	}
	if given := r.Header.Get(cmp.Or(h.Signing.SignatureHeader, "X-Botmux-Signature")); given != "" {
		stamp := r.Header.Get(cmp.Or(h.Signing.TimestampHeader, "X-Botmux-Timestamp"))
		nonce := r.Header.Get(cmp.Or(h.Signing.NonceHeader, "X-Botmux-Nonce"))
		mac := h.mac(stamp+".", body)
		p.note(signs(given, mac) && h.Signing.fresh(stamp, now) && nonce != "")
		// The nonce is not signed, so a copy with a new one is known by its signature.
		p.once = []string{"nonce " + nonce, "signature " + hex.EncodeToString(mac)}
	}
	return p
}

func (h record) mac(prefix string, body []byte) []byte {
	mac := hmac.New(sha256.New, []byte(h.Secret))
	mac.Write([]byte(prefix))
	mac.Write(body)
	return mac.Sum(nil)
}

// signs reports whether a signature, in hex or in either Base64, is mac.
func signs(signature string, mac []byte) bool {
	if scheme, rest, _ := strings.Cut(signature, "="); strings.EqualFold(scheme, "sha256") {
		signature = rest
	}
	given, err := hex.DecodeString(signature)
	if err != nil {
		given, _ = base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(signature))
	}
	return hmac.Equal(given, mac)
}
