package proxy

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/store/jsonfile"
)

// gateway passes /N/rest on to below the URL of Models[N]. The CLI speaks plain HTTP to
// us, so no certificate has to be forged. A redirect goes back to the CLI, without the key.
func (p *Proxy) gateway(w http.ResponseWriter, r *http.Request) {
	index, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	n, err := strconv.Atoi(index)
	rest = "/" + rest
	climbs := strings.TrimSuffix(path.Clean(rest), "/") != strings.TrimSuffix(rest, "/") || strings.ContainsAny(rest, `\;%`)
	if err != nil || n < 0 || n >= len(p.Models) || climbs || r.Method == http.MethodTrace { // TRACE would echo the key
		fail(w, r, refusal("that is no request to a model"))
		return
	}
	model := p.Models[n]
	base, err := url.Parse(model.URL)
	if err != nil || base.Host == "" {
		fail(w, r, errors.New("the model's address is not a URL"))
		return
	}
	if r.Method == http.MethodPost {
		p.begun.Store(true)
	}
	secret := secretOf(model)
	rewrite := func(r *httputil.ProxyRequest) {
		r.Out.URL.Path, r.Out.URL.RawPath = strings.TrimSuffix(rest, "/"), ""
		r.SetURL(base)
		// Only these: a provider may repeat any other header in its reply. On macOS other
		// programs can reach this port too, and they do not know the placeholder.
		for _, name := range []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"} {
			if scheme, known := strings.CutSuffix(r.In.Header.Get(name), p.Placeholder); known && (scheme == "" || scheme == "Bearer ") {
				r.Out.Header.Set(name, scheme+secret)
				if secret == "" {
					r.Out.Header.Del(name)
				}
				for name, value := range model.Headers {
					r.Out.Header.Set(name, value)
				}
			}
		}
	}
	streamThrough(w, r, p.models, rewrite)
}

// secretOf is "" if the owner has signed out meanwhile, and the provider then says so.
func secretOf(model adapters.Model) string {
	if model.Login == "" {
		return model.Secret
	}
	value, _ := jsonfile.Read(model.Login)
	for _, key := range model.LoginKeys {
		value, _ = value.Member(key)
	}
	secret, _ := strconv.Unquote(string(value.Raw))
	return secret
}

// turnBack serves a tunnel to ourselves. A CLI that ignores no_proxy, as Qwen Code does, takes one to the gateway.
func (p *Proxy) turnBack(w http.ResponseWriter) {
	conn, pending, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a failure ends the tunnel
	early, _ := pending.Peek(pending.Reader.Buffered())
	_ = p.Serve(&single{Conn: buffered{conn, io.MultiReader(bytes.NewReader(early), conn)}}) // the connection outlasts this call
}

// single is a listener with one connection.
type single struct {
	net.Conn
	taken bool
}

func (s *single) Accept() (net.Conn, error) {
	if s.taken {
		return nil, net.ErrClosed
	}
	s.taken = true
	return s.Conn, nil
}

func (s *single) Addr() net.Addr { return s.LocalAddr() }
func (*single) Close() error     { return nil }
