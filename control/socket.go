package control

import (
	"context"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"botmux/store/config"
)

const (
	headerTimeout = 10 * time.Second
	drainTimeout  = 2 * time.Second // for handlers to answer once they are told to stop
)

// Listen opens a home's socket for this user alone. The caller holds the home's
// lock, so a socket that is already there is a leftover.
func Listen(ctx context.Context, home config.Home) (net.Listener, error) {
	return config.ListenPrivately(ctx, SocketPath(home))
}

// Serve answers calls until ctx ends. The profiler is served here and not by
// the Mux, so that it is never reachable from the network.
func Serve(ctx context.Context, listener net.Listener, mux *Mux) error {
	routes := http.NewServeMux()
	routes.Handle("/", mux)
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return serve(ctx, &http.Server{Handler: routes}, listener)
}

func serve(ctx context.Context, server *http.Server, listener net.Listener) error {
	defer listener.Close()
	server.ReadHeaderTimeout, server.BaseContext = headerTimeout, func(net.Listener) context.Context { return ctx }
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close()
	}
	return nil
}
