package lark_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"botmux/lark"
)

// greetSOCKS takes a SOCKS5 client through its login and its request for an IPv4 address.
func greetSOCKS(from *bufio.Reader, to io.Writer) bool {
	counted := func(skip int) string {
		_, _ = from.Discard(skip)
		n, _ := from.ReadByte()
		data := make([]byte, n)
		_, _ = io.ReadFull(from, data)
		return string(data)
	}
	counted(1)
	_, _ = to.Write([]byte{5, 2})
	if counted(1) != "ann" || counted(0) != "p@ss" {
		return false
	}
	_, _ = to.Write([]byte{1, 0})
	_, _ = from.Discard(10)
	_, err := to.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	return err == nil
}

func greetHTTP(from *bufio.Reader, to io.Writer) bool {
	r, err := http.ReadRequest(from)
	if err != nil || r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") == "" {
		return false
	}
	_, err = io.WriteString(to, "HTTP/1.1 200 OK\r\n\r\n")
	return err == nil
}

// serveProxy joins each client to target, whatever it asks for.
func serveProxy(port net.Listener, greet func(*bufio.Reader, io.Writer) bool, target string, tunnels *atomic.Int64) {
	for {
		near, err := port.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			from := bufio.NewReader(near)
			if !greet(from, near) {
				return
			}
			far, err := net.Dial("tcp", target)
			if err != nil {
				return
			}
			defer far.Close()
			tunnels.Add(1)
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, from)
		}()
	}
}

func TestCallsAndTheLinkGoThroughTheProxyOfTheEnvironment(t *testing.T) {
	const childVariable = "BOTMUX_TEST_PROXY"
	scheme := os.Getenv(childVariable)
	if scheme == "" { // Go reads the proxy variables once per process
		for _, scheme := range []string{"socks5h", "socks5", "http", "https"} {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = []string{childVariable + "=" + scheme}
			if output, err := child.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", scheme, err, output)
			}
		}
		return
	}
	feishu := httptest.NewUnstartedServer(nil)
	// Loopback is never proxied, and 0.0.0.0 is the same machine under another name.
	w := newWorld(t, func(c *lark.Config) {
		c.BaseURL = "https://" + strings.Replace(feishu.Listener.Addr().String(), "127.0.0.1", "0.0.0.0", 1)
	})
	var connections, tunnels atomic.Int64
	feishu.Config.Handler, feishu.EnableHTTP2 = w.Server, true
	feishu.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	feishu.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	feishu.StartTLS()
	t.Cleanup(feishu.Close)
	roots := x509.NewCertPool()
	roots.AddCert(feishu.Certificate())
	w.client.Trust(&tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})

	port, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = port.Close() })
	greet := greetHTTP
	if strings.HasPrefix(scheme, "socks") {
		greet = greetSOCKS
	} else if scheme == "https" {
		port = tls.NewListener(port, &tls.Config{Certificates: feishu.TLS.Certificates})
	}
	go serveProxy(port, greet, feishu.Listener.Addr().String(), &tunnels)
	t.Setenv("HTTPS_PROXY", scheme+"://ann:p%40ss@"+port.Addr().String())

	if _, err := w.client.Self(t.Context()); err != nil {
		t.Fatal(err)
	}
	r := listen(t, w.client)
	if down := next(t, r.links); down != nil {
		t.Fatal(down)
	}
	if sent := w.Say(w.ann, w.chat, "@Claude hello"); next(t, r.messages).ID != sent.ID {
		t.Error("another message arrived")
	}
	if tunnels.Load() < 2 || connections.Load() != tunnels.Load() {
		t.Errorf("%d of %d connections went through the proxy", tunnels.Load(), connections.Load())
	}
}
