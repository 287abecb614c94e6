// Package kubetest gives a test a cluster. etcd, the API server, the scheduler and the controllers are real. The node
// is a stand-in, because a kubelet changes its machine's kernel settings. It needs Linux, and a network of the test's own.
package kubetest

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/session/host"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

const (
	// Namespace is the one that the shipped manifests make for topics.
	Namespace = "botmux-topics"
	// Image is the only one that the node has: this machine's programs, read-only.
	Image = "botmux"

	apiAddress = "127.0.0.1:6443"
	etcdURL    = "http://127.0.0.1:2379"
)

// Need looks for the programs, which a test does before it isolates itself.
func Need(t testing.TB) {
	for _, program := range []string{"etcd", "kubectl", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "bwrap"} {
		testtool.Need(t, program)
	}
}

// Cluster ends with its test.
type Cluster struct {
	t          testing.TB
	dir, token string
	client     *http.Client
	front      string // the address through which all but the administrator come

	mu    sync.Mutex
	cut   bool
	lines []net.Conn
}

// Start works only inside scratchtest.Isolate, where its ports are free. The test's TestMain must call Dispatch.
// Pods also see the folders in shared, read-only.
func Start(t testing.TB, shared ...string) *Cluster {
	t.Helper()
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatal("a cluster runs only inside scratchtest.Isolate")
		}
	}
	dir, err := os.MkdirTemp("", "kube") // short, because it holds sockets
	panetest.Must(t, err)
	c := &Cluster{t: t, dir: dir, token: rand.Text(), client: &http.Client{
		Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	}}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	panetest.Must(t, err)
	signing := c.write("signing.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	c.run("etcd", "--data-dir="+c.path("etcd"), "--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL)
	c.run("kube-apiserver", "--etcd-servers="+etcdURL, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--cert-dir="+c.dir, "--token-auth-file="+c.write("tokens", c.token+",admin,admin,system:masters\n"), "--authorization-mode=RBAC",
		"--service-account-issuer=test", "--service-account-key-file="+signing, "--service-account-signing-key-file="+signing,
		"--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=TaintNodesByCondition",
		"--watch-cache=false", // it needs a newer etcd
		"--feature-gates=TranslateStreamCloseWebsocketRequests=false") // the node speaks WebSocket, and not SPDY
	c.Await("the API server", func() error { return c.call(http.MethodGet, "/readyz", nil, nil) })
	common := []string{"--kubeconfig=" + c.kubeconfig("admin", apiAddress, c.token), "--leader-elect=false", "--secure-port=0"}
	c.run("kube-scheduler", common...)
	c.run("kube-controller-manager", append(common, "--pvclaimbinder-sync-period=1s", "--controllers=serviceaccount-controller,"+
		"resourcequota-controller,persistentvolume-binder-controller,persistentvolumeclaim-protection-controller,statefulset-controller")...)
	c.listen()
	c.startNode(shared)
	return c
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) write(name, content string) (path string) {
	panetest.Must(c.t, os.WriteFile(c.path(name), []byte(content), 0o600))
	return c.path(name)
}

func (c *Cluster) run(program string, args ...string) {
	log, err := os.Create(c.path(program + ".log"))
	panetest.Must(c.t, err)
	defer log.Close()
	// bubblewrap is there only to end it with a test that is killed.
	cmd := exec.Command("bwrap", append([]string{"--die-with-parent", "--dev-bind", "/", "/", program}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir}, log, log
	panetest.Must(c.t, cmd.Start())
	c.t.Cleanup(func() {
		if logged, _ := os.ReadFile(log.Name()); c.t.Failed() {
			c.t.Logf("%s logged:\n%s", program, logged[max(0, len(logged)-1<<10):])
		}
		_, _ = cmd.Process.Kill(), cmd.Wait()
	})
}

func (c *Cluster) kubeconfig(name, address, token string) (path string) {
	return c.write(name+".kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": "https://%s", "certificate-authority": %q}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": %q}}]}`, address, c.path("apiserver.crt"), token, Namespace))
}

// Kubeconfig returns a file with a service account's token, whose way to the API server Cut breaks.
func (c *Cluster) Kubeconfig(namespace, account string) (path string) {
	return c.kubeconfig(account, c.front, c.Kubectl("", "create", "token", account, "--namespace="+namespace))
}

// Try runs kubectl as the administrator, and returns all that it has printed.
func (c *Cluster) Try(input string, args ...string) (string, error) {
	cmd := exec.Command("kubectl", args...)
	cmd.Env, cmd.Stdin = []string{"HOME=" + c.dir, "KUBECONFIG=" + c.path("admin.kubeconfig")}, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %v: %w\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

// Kubectl is Try for what must succeed.
func (c *Cluster) Kubectl(input string, args ...string) string {
	c.t.Helper()
	out, err := c.Try(input, args...)
	panetest.Must(c.t, err)
	return out
}

// Await has the patience that a control plane needs on a busy machine.
func (c *Cluster) Await(what string, check func() error) {
	c.t.Helper()
	deadline := time.Now().Add(4 * time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited in vain for %s: %v", what, err)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// UIDs tells the objects of one kind in Namespace from those that had their names before.
func (c *Cluster) UIDs(resource string) (uids []string) {
	c.t.Helper()
	var list struct{ Items []object }
	panetest.Must(c.t, c.call(http.MethodGet, inNamespace+resource, nil, &list))
	for _, item := range list.Items {
		uids = append(uids, item.Metadata.UID)
	}
	return uids
}

// call is a request of the administrator's.
func (c *Cluster) call(method, path string, in, out any) error {
	var body io.Reader
	if in != nil {
		encoded, _ := json.Marshal(in)
		body = bytes.NewReader(encoded)
	}
	request, err := http.NewRequest(method, "https://"+apiAddress+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if request.Header.Set("Content-Type", "application/json"); method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return errors.New(string(answer))
	case err != nil || out == nil:
		return err
	}
	return json.Unmarshal(answer, out)
}

func (c *Cluster) listen() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	panetest.Must(c.t, err)
	c.t.Cleanup(func() { _ = listener.Close(); c.Cut() })
	c.front = listener.Addr().String()
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", apiAddress)
			c.mu.Lock()
			if c.lines = append(c.lines, near); c.cut || err != nil {
				_ = near.Close()
			}
			c.mu.Unlock()
			if err == nil {
				go host.Splice(near, far)
			}
		}
	}()
}

// Cut ends each connection that a Kubeconfig has made, and each new one.
func (c *Cluster) Cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, line := range c.lines {
		_ = line.Close()
	}
	c.cut, c.lines = true, nil
}

// Restore undoes Cut.
func (c *Cluster) Restore() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cut = false
}
