package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/sim"
)

func TestByDefaultThePortIsOnLoopbackAndEachLinkSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "WEB_HOST=", "WEB_EXTERNAL_HOST=")
	topic := w.start().open("[[say hello]]")
	w.answer(topic, "hello")
	w.settled(topic)
	expect(t, "how links start", w.status().WebURL, "http://"+w.web)
	note, _ := texts.LocalLinkNote("http://" + w.web)
	const words = "那台机器上打开"
	expectIn(t, note.Zh, words)
	card := w.terminalCard(topic)
	expectIn(t, card.Content, words)
	w.writeLink(card)
	w.Wait(sim.WithButton("打开可操作终端"), sim.Containing(words))
	w.reply(topic, "/status")
	w.Wait(sim.Under(topic), isReply, sim.Containing(words))
	link, said, _ := w.try("dashboard")
	expect(t, "words on stdout", len(strings.Fields(link)), 1)
	expectIn(t, said, note.En)
}

// issue writes a new certificate for localhost and its key, and returns a client that trusts only that one.
func issue(t *testing.T, certFile, keyFile string) *http.Client {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certPEM, trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), x509.NewCertPool()
	must(t, os.WriteFile(certFile, certPEM, 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	trusted.AppendCertsFromPEM(certPEM)
	return &http.Client{
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func TestThePortServesTLSAndFollowsARenewedCertificate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cert, key := filepath.Join(w.home, "cert.pem"), filepath.Join(w.home, "key.pem")
	client := issue(t, cert, key)
	w.env = append(w.env, "WEB_EXTERNAL_HOST=", "WEB_TLS_CERT=cert.pem", "WEB_TLS_KEY="+key)
	topic := w.start().open("[[say hello]]")
	w.answer(topic, "hello")
	w.settled(topic)
	dashboard := strings.TrimSpace(w.botmux("dashboard"))
	expectIn(t, dashboard, "https://localhost:")
	secureCookie := func(method, link string) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), method, link, nil)
		must(t, err)
		response, err := client.Do(request)
		must(t, err)
		defer response.Body.Close()
		expect(t, "a Secure cookie", len(response.Cookies()) == 1 && response.Cookies()[0].Secure, true)
	}
	card := w.terminalCard(topic)
	secureCookie(http.MethodGet, dashboard)
	secureCookie(http.MethodPost, strings.Replace(w.writeLink(card), "?", "/access?", 1))

	must(t, os.WriteFile(key, []byte("half way through a renewal"), 0o600))
	secureCookie(http.MethodGet, dashboard)
	client = issue(t, cert, key)
	secureCookie(http.MethodGet, dashboard)

	b := newBrowser(t)
	b.trustAnyCertificate()
	b.open(buttonURL(t, card, "打开终端"))
	b.see(gridRows, "● hello") // over wss
}
