package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"botmux/store/config"
)

// addressLife is how long the machine's address is trusted not to have changed.
const addressLife = 10 * time.Second

// Port is the one TCP port on which the terminals and the dashboard are served.
type Port struct {
	settings config.Web   // with the address that was bound
	public   *url.URL     // of a reverse proxy; nil without one
	tls      *certificate // nil for plain HTTP

	mu       sync.Mutex
	listener net.Listener // nil while the machine lacks the address, and once Serve has taken it
	address  string
	looked   time.Time
}

// Listen opens the port. Port "0" picks a free one. An address that the machine
// does not have yet, as a VPN's at boot, is left to Serve.
func Listen(ctx context.Context, settings config.Web, log *slog.Logger) (*Port, error) {
	p := &Port{settings: settings}
	if settings.PublicURL != "" {
		public, err := url.Parse(strings.TrimRight(settings.PublicURL, "/"))
		if err != nil || public.Scheme != "http" && public.Scheme != "https" || public.Host == "" || public.RawQuery+public.Fragment != "" {
			return nil, fmt.Errorf("BOTMUX_PUBLIC_URL is %q, but must look like https://example.com or https://example.com/botmux", settings.PublicURL)
		}
		p.public = public
	}
	if host := settings.ExternalHost; strings.ContainsAny(host, "/ ") || strings.Count(host, ":") == 1 {
		return nil, fmt.Errorf("WEB_EXTERNAL_HOST is %q, but must be a bare host; a port goes in WEB_EXTERNAL_PORT, a whole address in BOTMUX_PUBLIC_URL", host)
	}
	var err error
	if p.tls, err = loadCertificate(settings, log); err != nil {
		return nil, err
	}
	switch p.listener, err = p.bind(ctx); {
	case err == nil:
		p.settings.Host, p.settings.Port, _ = net.SplitHostPort(p.listener.Addr().String())
	case !errors.Is(err, syscall.EADDRNOTAVAIL):
		return nil, err
	}
	return p, nil
}

func (p *Port) bind(ctx context.Context) (net.Listener, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", p.settings.Address())
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("the web port %s is taken: stop the program that uses it, or set BOTMUX_WEB_PROXY_BASE_PORT to a free port", p.settings.Address())
	case err != nil:
		return nil, fmt.Errorf("cannot open the web port; check WEB_HOST and BOTMUX_WEB_PROXY_BASE_PORT: %w", err)
	}
	return listener, nil
}

// take hands over the listener that Listen opened, if that is still there.
func (p *Port) take() (listener net.Listener) {
	p.mu.Lock()
	defer p.mu.Unlock()
	listener, p.listener = p.listener, nil
	return listener
}

// URL is how a link made now starts. It has no trailing slash.
func (p *Port) URL() string {
	if p.public != nil {
		return p.public.String()
	}
	scheme, host := "http://", p.settings.Host
	if net.ParseIP(host).IsUnspecified() && p.settings.ExternalHost == "" {
		host = p.machineAddress()
	}
	if p.tls != nil {
		scheme, host = "https://", p.tls.nameFor(host)
	}
	return scheme + net.JoinHostPort(cmp.Or(strings.Trim(p.settings.ExternalHost, "[]"), host), cmp.Or(p.settings.ExternalPort, p.settings.Port))
}

func (p *Port) machineAddress() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.looked) > addressLife {
		p.address, p.looked = reachableAddress(activeAddresses()), time.Now()
	}
	return p.address
}

type address struct {
	device string
	ip     net.IP
}

func activeAddresses() []address {
	var found []address
	devices, _ := net.Interfaces() // without any, links use loopback
	for _, device := range devices {
		addrs, _ := device.Addrs()
		for _, addr := range addrs {
			if network, ok := addr.(*net.IPNet); ok && device.Flags&net.FlagRunning != 0 {
				found = append(found, address{device.Name, network.IP})
			}
		}
	}
	return found
}

// reachableAddress picks the first IPv4 address that a phone could reach.
func reachableAddress(addresses []address) string {
	for _, a := range addresses {
		internal := slices.ContainsFunc([]string{"docker", "br-", "veth", "virbr", "cni", "podman", "vmnet"}, func(prefix string) bool {
			return strings.HasPrefix(a.device, prefix)
		})
		if !internal && a.ip.To4() != nil && a.ip.IsGlobalUnicast() {
			return a.ip.String()
		}
	}
	return "127.0.0.1"
}

// Serve answers until ctx ends, which also ends every request's context. A
// proxy's path prefix is removed if the proxy has left it on. After an error it may be called again.
func (p *Port) Serve(ctx context.Context, handler http.Handler) (err error) {
	listener := p.take()
	if listener == nil {
		if listener, err = p.bind(ctx); err != nil {
			return err
		}
	}
	if p.public != nil && p.public.Path != "" {
		handler = optionalPrefix(p.public.Path, handler)
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	if p.tls != nil {
		// Only HTTP/1.1 is offered, which WebSockets need. A browser's failed handshake is no news.
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: p.tls.get, MinVersion: tls.VersionTLS12})
		server.ErrorLog = slog.NewLogLogger(p.tls.log.Handler(), slog.LevelDebug)
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// Close releases a port that is not being served.
func (p *Port) Close() error {
	if listener := p.take(); listener != nil {
		return listener.Close()
	}
	return nil
}

func optionalPrefix(prefix string, handler http.Handler) http.Handler {
	stripped := http.StripPrefix(prefix, handler)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, prefix+"/") {
			stripped.ServeHTTP(w, r)
		} else {
			handler.ServeHTTP(w, r)
		}
	})
}
