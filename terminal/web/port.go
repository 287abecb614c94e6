package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	listener net.Listener
	settings config.Web
	public   *url.URL // of a reverse proxy; nil without one

	mu      sync.Mutex
	address string
	looked  time.Time
}

// Listen opens the port. Port "0" picks a free one.
func Listen(ctx context.Context, settings config.Web) (*Port, error) {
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
	switch p.listener, err = (&net.ListenConfig{}).Listen(ctx, "tcp", settings.Address()); {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("the web port %s is taken: stop the program that uses it, or set BOTMUX_WEB_PROXY_BASE_PORT to a free port", settings.Address())
	case err != nil:
		return nil, fmt.Errorf("cannot open the web port; check WEB_HOST and BOTMUX_WEB_PROXY_BASE_PORT: %w", err)
	}
	return p, nil
}

// URL is how a link made now starts. It has no trailing slash.
func (p *Port) URL() string {
	if p.public != nil {
		return p.public.String()
	}
	host, port, _ := net.SplitHostPort(p.listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() && p.settings.ExternalHost == "" {
		host = p.machineAddress()
	}
	return "http://" + net.JoinHostPort(cmp.Or(strings.Trim(p.settings.ExternalHost, "[]"), host), cmp.Or(p.settings.ExternalPort, port))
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
// proxy's path prefix is removed if the proxy has left it on.
func (p *Port) Serve(ctx context.Context, handler http.Handler) error {
	if p.public != nil && p.public.Path != "" {
		handler = optionalPrefix(p.public.Path, handler)
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(p.listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// Close releases a port that is not being served.
func (p *Port) Close() error { return p.listener.Close() }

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
