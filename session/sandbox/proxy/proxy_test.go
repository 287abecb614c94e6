package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"botmux/adapters"
)

// rig is a Proxy whose names come from a table, and whose every connection ends at the test's own server.
type rig struct {
	*Proxy
	address string
	mu      sync.Mutex
	did     []string
}

func (r *rig) note(words ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.did = append(r.did, strings.Join(words, " "))
}

func (r *rig) done() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.did, ", ")
}

func start(t *testing.T, p *Proxy, far http.HandlerFunc) *rig {
	server := httptest.NewServer(far)
	t.Cleanup(server.Close)
	r := &rig{Proxy: p}
	p.Ask = func(_ context.Context, target string) bool {
		r.note("ask", target)
		return strings.HasPrefix(target, "yes.")
	}
	p.Lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		r.note("look up")
		if strings.Contains(host, "unknown") {
			return nil, errors.New("no such host")
		}
		found := []netip.Addr{netip.MustParseAddr("203.0.113.7")}
		if strings.Contains(host, "inner") {
			found = append(found, netip.MustParseAddr("::ffff:10.0.0.5"))
		}
		return found, nil
	}
	p.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		r.note("dial", address)
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	if p.Upstream == nil {
		p.Upstream = http.ProxyURL(nil)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() { _ = p.Serve(listener) }()
	r.address = listener.Addr().String()
	return r
}

// send makes a request, and after a CONNECT another through the tunnel.
func (r *rig) send(t *testing.T, line string, headers ...string) (status int, body string) {
	conn, err := net.Dial("tcp", r.address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	reader := bufio.NewReader(conn)
	for {
		fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\n\r\n", line, strings.Join(append(headers, "Host: x"), "\r\n"))
		response, err := http.ReadResponse(reader, nil)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(line, "CONNECT") && response.StatusCode == http.StatusOK {
			line = "GET /"
			continue
		}
		text, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(text)
	}
}

func TestEachHostIsJudged(t *testing.T) {
	hosts, err := ParseHosts([]string{"named.test", "*.wild.test", "port.test:8", "inner.test", "10.0.0.5:9", "localhost:7", "192.168.0.0/24"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		network     Network
		target, did string // it passes if that ends in a dial
	}{
		{Ask, "NAMED.test.:1", "look up, dial 203.0.113.7:1"},
		{Ask, "a.b.wild.test:1", "look up, dial 203.0.113.7:1"},
		{Ask, "notwild.test:1", "ask notwild.test:1"},
		{Ask, "port.test:1", "ask port.test:1"},
		{Ask, "yes.test:1", "ask yes.test:1, look up, dial 203.0.113.7:1"},
		{Ask, "203.0.113.9:1", "ask 203.0.113.9:1"},
		{Ask, "yes.inner.test:1", "ask yes.inner.test:1, look up"},
		{Ask, "inner.test:1", "look up"},
		{Ask, "inner.test:9", "look up, dial 203.0.113.7:9"},
		{Ask, "192.168.0.4:1", "dial 192.168.0.4:1"},
		{Ask, "localhost:7", "dial 127.0.0.1:7"},
		{Ask, "localhost:8", ""},
		{Ask, "a_b*.test:1", ""},
		{Open, "any.test:1", "look up, dial 203.0.113.7:1"},
		{Open, "127.0.0.1:8", ""},
		{Open, "[::ffff:127.0.0.1]:8", ""},
		{Open, "[64:ff9b::a00:1]:8", ""},
		{Open, "0.0.0.0:8", ""},
		{Open, "2130706433:8", ""},
		{Open, "169.254.7.7:8", ""},
		{Open, "100.64.7.7:8", ""},
		{ModelOnly, "yes.test:1", ""},
	} {
		for _, line := range []string{"CONNECT " + c.target, "GET http://" + c.target + "/"} {
			r := start(t, &Proxy{Network: c.network, Hosts: hosts}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "far") })
			status, body := r.send(t, line)
			if passes := strings.Contains(c.did, "dial"); r.done() != c.did || passes && body != "far" || !passes && status != http.StatusForbidden {
				t.Errorf("%s: did %q, want %q; got %d %s", line, r.done(), c.did, status, body)
			}
		}
	}
}

func TestBadHostsAreRefusedByName(t *testing.T) {
	for _, entry := range []string{"", "*", "https://a.test", "a.test\x00.b.test", "a..test", "a.test:0", "localhost", "127.0.0.0/8", "0.0.0.0/0", "*.10.0.0.1"} {
		if _, err := ParseHosts([]string{entry}); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", entry)) {
			t.Errorf("%q: %v", entry, err)
		}
	}
}

func FuzzATargetIsPlainText(f *testing.F) {
	f.Add("a.test", "443")
	f.Add("::ffff:1.2.3.4", "080")
	f.Fuzz(func(t *testing.T, host, port string) {
		if got, valid := parseTarget(host, port); valid && (!ValidTarget(got.String()) || strings.Trim(got.String(), "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]") != "") {
			t.Errorf("%q", got)
		}
	})
}

func TestTheOwnersProxyCarriesWhatHasPassed(t *testing.T) {
	for line, want := range map[string]string{"CONNECT yes.unknown.test:443": "CONNECT", "GET http://yes.unknown.test:443/": "GET"} {
		var r *rig
		upstream := http.ProxyURL(&url.URL{Scheme: "http", Host: "owners.test:3", User: url.UserPassword("u", "p")})
		r = start(t, &Proxy{Upstream: upstream}, func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Host != "" {
				r.note(request.Method, request.URL.Host, request.Header.Get("Proxy-Authorization"))
			}
			if request.Method != http.MethodConnect {
				fmt.Fprint(w, "far")
			}
		})
		_, body := r.send(t, line)
		if want = "ask yes.unknown.test:443, look up, dial owners.test:3, " + want + " yes.unknown.test:443 Basic dTpw"; body != "far" || r.done() != want {
			t.Errorf("%s: got %q, did %q", line, body, r.done())
		}
	}
}

func TestTheKeyGoesOnlyToItsModel(t *testing.T) {
	login := filepath.Join(t.TempDir(), "login.json")
	r := start(t, &Proxy{Placeholder: "fake", Network: Open, Models: []adapters.Model{
		{URL: "http://model.test/v1", Secret: "real", Headers: map[string]string{"Team": "t"}},
		{URL: "http://model.test", Login: login, LoginKeys: []string{"a", "b"}},
	}}, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Host, r.URL, " ", r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get("Team"), r.Header.Get("Other"))
	})
	if err := os.WriteFile(login, []byte(`{"a":{"b":"renewed"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	const refused = "botmux sandbox: that is no request to a model\n"
	for _, c := range [][3]string{
		{"POST /0/messages?beta=1", "Authorization: Bearer fake", "model.test/v1/messages?beta=1 Bearer realt"},
		{"POST /0/m", "X-Api-Key: fake", "model.test/v1/m realt"},
		{"POST /1/m", "Authorization: Bearer fake", "model.test/m Bearer renewed"},
		{"POST /0/m", "X-Api-Key: guess", "model.test/v1/m guess"},
		{"POST /0/m", "Other: fake", "model.test/v1/m fake"},
		{"POST http://other.test/0/m", "X-Api-Key: fake", "other.test/0/m fake"},
		{"POST /0/../admin", "X-Api-Key: fake", refused},
		{"POST /0/%2e%2e/admin", "X-Api-Key: fake", refused},
		{"TRACE /0/m", "X-Api-Key: fake", refused},
		{"POST /2/m", "X-Api-Key: fake", refused},
	} {
		if _, got := r.send(t, c[0], c[1]); got != c[2] {
			t.Errorf("%s with %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestNobodyIsAskedBeforeTheFirstTurn(t *testing.T) {
	r := start(t, &Proxy{Models: []adapters.Model{{URL: "http://model.test"}}}, func(http.ResponseWriter, *http.Request) {})
	for _, line := range []string{"CONNECT early.test:1", "POST /0/m", "CONNECT late.test:1"} {
		r.send(t, line)
	}
	if r.done() != "dial model.test:80, ask late.test:1" {
		t.Error(r.done())
	}
}
