// Package proxy is a sandbox's only way out. It is an HTTP proxy that judges each host,
// and a gateway to the models that puts the real key in the place of a placeholder.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"botmux/adapters"
)

const dialWithin = 30 * time.Second

// Network says which hosts pass, besides the models.
type Network string

// The kinds of Network. In each, an address that is not on the internet passes only if it is named.
const (
	Ask       Network = ""      // the named hosts, and those that an operator allows
	Open      Network = "open"  // every host
	ModelOnly Network = "model" // none
)

// Proxy serves one sandbox.
type Proxy struct {
	Network     Network
	Hosts       Hosts
	Models      []adapters.Model
	Placeholder string
	// Ask decides about a host:port that is not named. It may take minutes; its context ends when the client gives up.
	Ask func(ctx context.Context, target string) bool
	// Upstream returns the owner's own proxy for a request, if there is one.
	Upstream func(*http.Request) (*url.URL, error)
	// Lookup resolves a name, and Dial connects.
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)

	begun         atomic.Bool // a model has been called
	once          sync.Once
	models, plain *http.Transport
}

// refusal is the reason why a host does not pass, for the agent to read and pass on.
type refusal string

func (r refusal) Error() string { return string(r) }

// Serve answers the connections of a listener until it is closed.
func (p *Proxy) Serve(listener net.Listener) error {
	p.once.Do(func() {
		p.models = &http.Transport{Proxy: p.Upstream, DialContext: p.Dial, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, DisableCompression: true}
		p.plain = &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	})
	server := &http.Server{Handler: http.HandlerFunc(p.handle), ReadHeaderTimeout: time.Minute, ErrorLog: quiet()}
	return server.Serve(listener)
}

// quiet is a log that says nothing, since the terminal is the CLI's.
func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	switch own := r.URL.Host == fmt.Sprint(r.Context().Value(http.LocalAddrContextKey)); {
	case r.Method == http.MethodConnect && own:
		p.turnBack(w)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.Host == "" || own:
		p.gateway(w, r)
	case r.URL.Scheme == "http":
		p.forward(w, r)
	default:
		fail(w, r, refusal("use CONNECT for anything but http"))
	}
}

func fail(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusBadGateway
	if errors.As(err, new(refusal)) {
		status = http.StatusForbidden
	}
	http.Error(w, "botmux sandbox: "+err.Error(), status)
}

// A route is how a target that has passed is reached: at the very addresses that were judged, or through the owner's proxy.
type route struct {
	target
	addresses []netip.Addr
	upstream  *url.URL
}

// judge asks before it resolves, because a look-up alone carries a name out.
func (p *Proxy) judge(ctx context.Context, scheme, host, port string) (route, error) {
	t, valid := parseTarget(host, port)
	if !valid {
		return route{}, refusal("that is not a valid host and port")
	}
	r := route{target: t}
	literal, notLiteral := netip.ParseAddr(t.host)
	if notLiteral == nil {
		r.addresses = []netip.Addr{literal}
	} else if t.host == "localhost" {
		r.addresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	switch {
	case p.Hosts.haveName(t), len(r.addresses) > 0 && (inward(r.addresses[0]) || p.Hosts.haveAddress(literal, t.port)), p.Network == Open:
	case p.Network == ModelOnly:
		return r, refusal("this session reaches only its model, as sandboxNetwork is false")
	case len(p.Models) > 0 && !p.begun.Load():
		// No agent is at work yet. This is the CLI looking for news and updates, which is not worth an operator's time.
		return r, refusal("no host can be asked for before the first turn")
	case !p.Ask(ctx, t.String()):
		return r, refusal("an operator has not allowed " + t.String())
	}
	var err error
	if r.upstream, err = p.Upstream(&http.Request{URL: &url.URL{Scheme: scheme, Host: t.String()}}); err != nil {
		return r, errors.New("the owner's proxy setting is not valid") // the error would show its password
	}
	if r.addresses == nil {
		// Behind a proxy, this machine may know no names at all.
		if r.addresses, err = p.Lookup(ctx, "ip", t.host); err != nil && r.upstream == nil {
			return r, err
		}
	}
	if i := slices.IndexFunc(r.addresses, func(a netip.Addr) bool { return inward(a.Unmap()) && !p.Hosts.haveAddress(a.Unmap(), t.port) }); i >= 0 {
		if t.host != "localhost" || i == 0 {
			return r, refusal(fmt.Sprintf("%s is not on the internet, and sandboxHosts does not name it", netip.AddrPortFrom(r.addresses[i].Unmap(), t.port)))
		}
		r.addresses = r.addresses[:i] // 127.0.0.1 is named, and ::1 is not
	}
	return r, nil
}

func (p *Proxy) connect(ctx context.Context, r route) (conn net.Conn, err error) {
	if r.upstream != nil {
		return p.through(ctx, r.upstream, r.String())
	}
	err = errors.New(r.host + " has no address")
	for _, address := range r.addresses {
		attempt, cancel := context.WithTimeout(ctx, max(dialWithin/time.Duration(len(r.addresses)), 3*time.Second))
		conn, err = p.Dial(attempt, "tcp", netip.AddrPortFrom(address.Unmap(), r.port).String())
		if cancel(); err == nil {
			break
		}
	}
	return conn, err
}

// through opens a tunnel in the owner's proxy.
func (p *Proxy) through(ctx context.Context, upstream *url.URL, target string) (net.Conn, error) {
	port, speaksHTTP := map[string]string{"http": "80", "https": "443"}[upstream.Scheme]
	if !speaksHTTP {
		return nil, errors.New("the owner's proxy is not an HTTP proxy")
	}
	ctx, cancel := context.WithTimeout(ctx, dialWithin)
	defer cancel()
	conn, err := p.Dial(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), port)))
	if err != nil {
		return nil, err
	}
	if upstream.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: upstream.Hostname()})
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if user := upstream.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	_ = request.Write(conn) // a failure shows in the reply
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New("the owner's proxy answered " + response.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return buffered{conn, reader}, nil
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	host, port, _ := net.SplitHostPort(r.URL.Host)
	way, err := p.judge(r.Context(), "https", host, port)
	var far net.Conn
	if err == nil {
		far, err = p.connect(r.Context(), way)
	}
	if err != nil {
		fail(w, r, err)
		return
	}
	near, pending, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = far.Close()
		return
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // a failure ends the tunnel
	early, _ := pending.Peek(pending.Reader.Buffered())
	_, _ = far.Write(early)
	join(near, far)
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request) {
	way, err := p.judge(r.Context(), "http", r.URL.Hostname(), cmp.Or(r.URL.Port(), "80"))
	if err != nil {
		fail(w, r, err)
		return
	}
	transport := p.plain.Clone()
	transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return p.connect(ctx, way) }
	if way.upstream != nil {
		transport.Proxy, transport.DialContext = http.ProxyURL(way.upstream), p.Dial
	}
	keepQuery := func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery }
	streamThrough(w, r, transport, keepQuery)
}

// streamThrough passes a request out and its response back, as they come.
func streamThrough(w http.ResponseWriter, r *http.Request, transport http.RoundTripper, rewrite func(*httputil.ProxyRequest)) {
	// Otherwise the response's first byte closes the request's body, and a transport that still reads it cuts the response off.
	_ = http.NewResponseController(w).EnableFullDuplex() // an HTTP/1 server always can
	(&httputil.ReverseProxy{Rewrite: rewrite, Transport: transport, FlushInterval: -1, ErrorHandler: fail, ErrorLog: quiet()}).ServeHTTP(w, r)
}

// Relay joins each connection of a listener to one that dial makes, until the listener is closed.
func Relay(listener net.Listener, dial func() (net.Conn, error)) {
	for {
		near, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors, for now
			continue
		}
		go func() {
			if far, err := dial(); err == nil {
				join(near, far)
			}
			_ = near.Close()
		}()
	}
}

// DialLocal connects to a port of this machine's loopback, if Hosts names it.
func (p *Proxy) DialLocal(ctx context.Context, port int) (net.Conn, error) {
	r := route{target: target{"localhost", uint16(port)}}
	for _, address := range []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()} {
		if p.Hosts.haveAddress(address, r.port) {
			r.addresses = append(r.addresses, address)
		}
	}
	return p.connect(ctx, r)
}

// buffered is a connection of which some has been read ahead.
type buffered struct {
	net.Conn
	reader io.Reader
}

func (b buffered) Read(into []byte) (int, error) { return b.reader.Read(into) }

// join copies both ways until both have ended, and closes the connections.
func join(a, b net.Conn) {
	pour := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, can := to.(interface{ CloseWrite() error }); can && err == nil {
			_ = half.CloseWrite()
		} else {
			_ = to.Close()
		}
	}
	var both sync.WaitGroup
	both.Go(func() { pour(a, b) })
	pour(b, a)
	both.Wait()
	_, _ = a.Close(), b.Close()
}
