package kubetest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"botmux/session/backoff"
	"botmux/terminal/panetest"
)

const (
	nodeName    = "stand-in"
	inNamespace = "/api/v1/namespaces/" + Namespace + "/"
)

type tree = map[string]any

// object is what the node reads of a pod or a claim.
type object struct {
	Metadata struct{ Name, UID, DeletionTimestamp string }
	Spec     struct {
		NodeName, StorageClassName string
		Resources                  struct{ Requests tree }
		SecurityContext            struct{ RunAsUser, RunAsGroup int }
		InitContainers, Containers []container
		Volumes                    []struct {
			Name                  string
			PersistentVolumeClaim *struct{ ClaimName string }
		}
	}
	Status struct{ Phase string }
}

type container struct {
	Name, Image     string
	Command         []string
	Env             []struct{ Name, Value string }
	EnvFrom         []struct{ SecretRef struct{ Name string } }
	VolumeMounts    []struct{ Name, MountPath string }
	SecurityContext struct{ ReadOnlyRootFilesystem bool }
}

// node does a kubelet's work for the pods of Namespace, and a provisioner's for its claims that name no class.
// A pod is a bubblewrap with its own files, user and processes. It restarts no container.
type node struct {
	*Cluster
	shared []string
	pods   sync.Map // the function that ends each, by uid
}

func (c *Cluster) startNode(shared []string) {
	n := &node{Cluster: c, shared: shared}
	kubelet := httptest.NewTLSServer(n.execProxy())
	room := tree{"cpu": "64", "memory": "256Gi", "pods": "100"}
	panetest.Must(c.t, c.call(http.MethodPost, "/api/v1/nodes", tree{"metadata": tree{"name": nodeName}, "status": tree{
		"capacity": room, "allocatable": room, "addresses": []tree{{"type": "InternalIP", "address": "127.0.0.1"}},
		"daemonEndpoints": tree{"kubeletEndpoint": tree{"Port": kubelet.Listener.Addr().(*net.TCPAddr).Port}},
	}}, nil))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	c.t.Cleanup(func() { cancel(); running.Wait(); kubelet.Close() })
	running.Go(func() {
		for backoff.Sleep(ctx, 200*time.Millisecond) {
			n.provision()
			n.follow(ctx, &running)
		}
	})
}

// execProxy passes the API server's /exec/namespace/pod/container on to the server inside that pod.
func (n *node) execProxy() http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", strings.Split(r.In.URL.Path, "/")[3]
		},
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
			pod, _, _ := net.SplitHostPort(address)
			return net.Dial("unix", filepath.Join(n.path(pod), execSocket))
		}},
	}
}

func (n *node) provision() {
	var claims struct{ Items []object }
	_ = n.call(http.MethodGet, inNamespace+"persistentvolumeclaims", nil, &claims)
	for _, claim := range claims.Items {
		if dir := n.path(claim.Metadata.UID); claim.Status.Phase == "Pending" && claim.Spec.StorageClassName == "" && os.MkdirAll(dir, 0o700) == nil {
			_ = n.call(http.MethodPost, "/api/v1/persistentvolumes", tree{"metadata": tree{"name": claim.Metadata.UID}, "spec": tree{
				"capacity": claim.Spec.Resources.Requests, "accessModes": []string{"ReadWriteOnce"}, "hostPath": tree{"path": dir},
				"claimRef": tree{"namespace": Namespace, "name": claim.Metadata.Name, "uid": claim.Metadata.UID},
			}}, nil) // it exists already until the controller has bound it
		}
	}
}

// follow starts the pods that the scheduler has given us, and ends those that are being deleted.
func (n *node) follow(ctx context.Context, running *sync.WaitGroup) {
	var pods struct{ Items []object }
	_ = n.call(http.MethodGet, inNamespace+"pods?fieldSelector=spec.nodeName%3D"+nodeName, nil, &pods)
	for _, pod := range pods.Items {
		life, end := context.WithCancel(ctx)
		if earlier, known := n.pods.LoadOrStore(pod.Metadata.UID, end); known {
			if end(); pod.Metadata.DeletionTimestamp != "" {
				earlier.(context.CancelFunc)()
			}
			continue
		}
		running.Go(func() {
			n.keep(life, pod)
			<-life.Done()
			_ = n.call(http.MethodDelete, inNamespace+"pods/"+pod.Metadata.Name,
				tree{"gracePeriodSeconds": 0, "preconditions": tree{"uid": pod.Metadata.UID}}, nil)
		})
	}
}

// keep runs a pod, and returns when that has ended, or cannot begin.
func (n *node) keep(ctx context.Context, pod object) {
	agent := pod.Spec.Containers[0]
	report := func(phase string, state tree) {
		_ = n.call(http.MethodPatch, inNamespace+"pods/"+pod.Metadata.Name+"/status", tree{"status": tree{
			"phase": phase, "containerStatuses": []tree{{"name": agent.Name, "image": agent.Image, "imageID": "", "state": state}},
		}}, nil)
	}
	if agent.Image != Image {
		report("Pending", tree{"waiting": tree{"reason": "ErrImagePull", "message": "the node has no image " + agent.Image}})
		return
	}
	own := n.path(pod.Metadata.Name)
	defer os.RemoveAll(own)
	err := os.MkdirAll(own, 0o700)
	for _, c := range pod.Spec.InitContainers {
		err = errors.Join(err, n.contain(ctx, pod, c, func() {}))
	}
	if err == nil {
		agent.Command = append([]string{"sh", "-c", insideSelf + " " + subcommand + ` & exec "$@"`, "sh"}, agent.Command...)
		err = n.contain(ctx, pod, agent, func() {
			for _, err := os.Stat(filepath.Join(own, execSocket)); err != nil && backoff.Sleep(ctx, 10*time.Millisecond); {
				_, err = os.Stat(filepath.Join(own, execSocket))
			}
			report("Running", tree{"running": tree{}})
		})
	}
	if ctx.Err() == nil {
		report("Failed", tree{"terminated": tree{"exitCode": 1, "reason": "Error", "message": fmt.Sprint(err)}})
	}
}

// contain runs a container. When ctx ends, its first process gets SIGTERM and nothing more, so one that ignores that hangs the test.
func (n *node) contain(ctx context.Context, pod object, c container, started func()) error {
	args, err := n.arguments(pod, c)
	if err != nil {
		return err
	}
	info, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer info.Close()
	cmd := exec.Command("bwrap", args...)
	cmd.Stderr, cmd.ExtraFiles = os.Stderr, []*os.File{theirs}
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return err
	}
	var first struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(info).Decode(&first) == nil {
		started()
		defer context.AfterFunc(ctx, func() { _ = syscall.Kill(first.PID, syscall.SIGTERM) })()
	}
	return cmd.Wait()
}

func (n *node) arguments(pod object, c container) ([]string, error) {
	self, err := os.Executable()
	own, user := n.path(pod.Metadata.Name), pod.Spec.SecurityContext
	args := []string{
		"--die-with-parent", "--info-fd", "3", "--unshare-user", "--unshare-pid", "--as-pid-1", "--clearenv", "--setenv", "PATH", os.Getenv("PATH"),
		"--setenv", "GORACE", "atexit_sleep_ms=0", "--uid", strconv.Itoa(user.RunAsUser), "--gid", strconv.Itoa(user.RunAsGroup),
		"--proc", "/proc", "--dev", "/dev", "--ro-bind", self, insideSelf, "--bind", own, insideDir, "--chdir", "/",
	}
	for _, mount := range c.VolumeMounts {
		source := filepath.Join(own, mount.Name)
		for _, volume := range pod.Spec.Volumes {
			if volume.Name == mount.Name && volume.PersistentVolumeClaim != nil {
				var claim object
				err = errors.Join(err, n.call(http.MethodGet, inNamespace+"persistentvolumeclaims/"+volume.PersistentVolumeClaim.ClaimName, nil, &claim))
				source = n.path(claim.Metadata.UID)
			}
		}
		args, err = append(args, "--bind", source, mount.MountPath), errors.Join(err, os.MkdirAll(source, 0o700))
	}
	for _, dir := range append([]string{"/usr", "/etc", "/bin", "/lib", "/lib64"}, n.shared...) {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	for _, from := range c.EnvFrom {
		var secret struct{ Data map[string][]byte }
		err = errors.Join(err, n.call(http.MethodGet, inNamespace+"secrets/"+from.SecretRef.Name, nil, &secret))
		for name, value := range secret.Data {
			args = append(args, "--setenv", name, string(value))
		}
	}
	for _, variable := range c.Env {
		args = append(args, "--setenv", variable.Name, variable.Value)
	}
	if c.SecurityContext.ReadOnlyRootFilesystem {
		args = append(args, "--remount-ro", "/")
	}
	return append(args, c.Command...), err
}
