package cli

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/control"
	"botmux/lark/feature/agent"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/session/sandbox"
	"botmux/terminal/panetest"
)

// confine serves the session's own socket, and returns the variable that leads the botmux command there.
func (d *agentDesk) confine() string {
	mux, socket := control.NewMux(slog.New(slog.DiscardHandler)), d.home.Socket("own/s")
	mux.Add(d.parts.Routes...)
	mux.Handle("GET /api/status", func(http.ResponseWriter, *http.Request) error { return nil })
	done := make(chan error)
	go func() { done <- control.ServeConfined(d.t.Context(), socket, "s1", mux) }()
	d.t.Cleanup(func() { panetest.Must(d.t, <-done) })
	return sandbox.SocketVar + "=" + socket
}

func TestASandboxReachesOnlyItsOwnTopic(t *testing.T) {
	d := newAgentDesk(t)
	inside, elsewhere := d.confine(), d.AddChat("Other", sim.Group, d.ann, d.claude)
	far, near := d.Say(d.ann, elsewhere, "a secret"), d.Messages(sim.Containing("earlier"))[0]
	large := d.file("large", make([]byte, 4<<20))
	for _, args := range [][]string{
		{"send", "--chat-id", elsewhere.ID, "hello"},
		{"send", "--chat-id", elsewhere.ID, "--file", large},
		{"send", "--top-level", "hello"},
		{"history", "--scope", "chat"},
		{"history", "--scope", "ambient"},
		{"quoted", far.ID},
		{"quoted", near.ID},
	} {
		before := len(d.Messages())
		got := d.run(t.Context(), "", append([]string{inside}, args...)...)
		if got.status != 2 || !strings.Contains(got.stderr, "not available in a sandbox") || got.stdout != "" || len(d.Messages()) != before {
			t.Errorf("%q: %+v", args, got)
		}
		if control := d.run(t.Context(), "", args...); control.status != 0 {
			t.Errorf("%q outside: %+v", args, control)
		}
	}
	for _, args := range [][]string{{"history"}, {"bots"}, {"quoted", d.opener.ID}, {"send", "hello"}, {"ask", "--options", "a,b", "--timeout", "0.01", "which?"}} {
		if got := d.run(t.Context(), "", append([]string{inside}, args...)...); got.status != 0 && got.status != exitTimedOut {
			t.Errorf("%q: %+v", args, got)
		}
		if got := d.run(t.Context(), "", append(append([]string{inside}, args...), "--session-id", "s2")...); got.status != 2 {
			t.Errorf("%q of another session: %+v", args, got)
		}
	}

	// Outside a topic, a reply goes wherever the quoted message is.
	group := d.AddChat("Plain", sim.Group, d.ann, d.claude)
	d.moveTo(outbox.Place{Chat: group.ID})
	if got := d.run(t.Context(), "", inside, "send", "--quote", far.ID, "hello"); got.status != 2 {
		t.Errorf("a quote from another chat: %+v", got)
	}
	here := d.Say(d.ann, group, "here")
	agentJSON[agent.SendResult](d, inside, "send", "--quote", here.ID, "hello")

	// A topic that was opened on a quote may read what it quotes.
	d.moveTo(outbox.Place{Chat: group.ID, Root: d.Quote(d.ann, here, "@Claude look").ID})
	agentJSON[agent.Quoted](d, inside, "quoted", here.ID)
}

func TestFilesCrossASandboxAsBytes(t *testing.T) {
	d := newAgentDesk(t)
	inside, report := d.confine(), bytes.Repeat([]byte("report\n"), 400_000)
	agentJSON[agent.SendResult](d, inside, "send", "--file", d.file("报告.txt", report), "--file", d.file("报告.txt", []byte("second")))
	for i, want := range [][]byte{report, []byte("second")} {
		if got := d.Messages(sim.OfType("file"))[i].Resources[0]; got.Name != "报告.txt" || !bytes.Equal(got.Data, want) {
			t.Errorf("file %d arrived as %q, with %d bytes", i, got.Name, len(got.Data))
		}
	}

	dir := t.TempDir()
	attached := d.Send(sim.Draft{From: d.ann, ReplyTo: d.opener.ID, InThread: true, Content: sim.Attachment(sim.NewFile("../log.txt", report))})
	for _, name := range []string{"log.txt", "2-log.txt"} {
		saved := agentJSON[agent.Quoted](d, inside, "quoted", attached.ID, "--download", dir).Saved
		if got, _ := os.ReadFile(filepath.Join(dir, name)); len(saved) != 1 || saved[0] != filepath.Join(dir, name) || !bytes.Equal(got, report) {
			t.Errorf("saved as %q, with %d bytes", saved, len(got))
		}
	}
}

func TestASandboxsSocketRefusesWhatTheCommandWouldNotSend(t *testing.T) {
	d := newAgentDesk(t)
	inside := d.confine()
	agentJSON[agent.Roster](d, inside, "bots") // it waits for the socket
	client := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", strings.TrimPrefix(inside, sandbox.SocketVar+"="))
	}}}
	call := func(route, body string) int {
		method, path, _ := strings.Cut(route, " ")
		request, _ := http.NewRequestWithContext(t.Context(), method, "http://botmux"+path, strings.NewReader(body))
		response, err := client.Do(request)
		panetest.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	secret := d.file("secret", []byte("key"))
	for _, bad := range [][2]string{
		{"GET /api/status", ""},
		{"GET /debug/pprof/", ""},
		{string(agent.GetRoster) + "?sessionId=s2", ""},
		{string(agent.Send), fmt.Sprintf(`{"files":[%q]}`, secret)},
		{string(agent.Send), fmt.Sprintf(`{"files":[%q],"sizes":[3]}`, secret)},
		{string(agent.Send), `{"files":["a"],"sizes":[99999999999]}`},
		{string(agent.Send), `{"text":"` + strings.Repeat("x", 300<<10) + `"}`},
	} {
		if status := call(bad[0], bad[1]); status == http.StatusOK {
			t.Errorf("%s %.60s was served", bad[0], bad[1])
		}
	}
	if posted := d.Messages(sim.FromBot); len(posted) > 0 {
		t.Errorf("it posted %v", posted)
	}
	for calls := 0; call(string(agent.Send), "{}") != http.StatusTooManyRequests; calls++ {
		if calls > 1000 {
			t.Fatal("calls are not limited")
		}
	}
}
