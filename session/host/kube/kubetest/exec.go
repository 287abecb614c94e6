package kubetest

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/coder/websocket"
)

const (
	subcommand = "__pod"
	insideSelf = "/.node/self"
	insideDir  = "/.node/pod"
	execSocket = "exec"
)

// The first byte of each message of Kubernetes' protocol for exec.
const (
	stdin, stdout, stderr, outcome, closing = 0, 1, 2, 3, 255
)

// Dispatch goes first in TestMain. It takes over when the test binary is run inside a pod, to serve exec there.
func Dispatch() {
	if len(os.Args) != 2 || os.Args[1] != subcommand {
		return
	}
	listener, err := net.Listen("unix", filepath.Join(insideDir, execSocket))
	if err == nil {
		err = http.Serve(listener, http.HandlerFunc(serveExec))
	}
	fmt.Fprintln(os.Stderr, "the pod serves no exec:", err)
	os.Exit(1)
}

// serveExec leaves the command running when the connection breaks, as a container runtime does.
func serveExec(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"v5.channel.k8s.io"}, InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = conn.Close(websocket.StatusNormalClosure, "") }()
	conn.SetReadLimit(-1)
	argv := r.URL.Query()["command"]
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = channel{conn, stdout}, channel{conn, stderr}, time.Second
	input, err := cmd.StdinPipe()
	if err == nil {
		go func() {
			defer input.Close()
			for {
				_, message, err := conn.Read(context.Background())
				if err != nil {
					return
				} else if len(message) > 0 && message[0] == stdin {
					_, _ = input.Write(message[1:])
				} else if len(message) > 0 && message[0] == closing {
					_ = input.Close()
				}
			}
		}()
		err = cmd.Run()
	}
	status := tree{"status": "Success"}
	if err != nil {
		status = tree{"status": "Failure", "message": err.Error()}
	}
	_ = json.NewEncoder(channel{conn, outcome}).Encode(status)
}

type channel struct {
	conn   *websocket.Conn
	number byte
}

func (c channel) Write(p []byte) (int, error) {
	return len(p), c.conn.Write(context.Background(), websocket.MessageBinary, append([]byte{c.number}, p...))
}
