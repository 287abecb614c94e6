package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"botmux/assets/kubernetes"
	"botmux/assets/texts"
	"botmux/store/jsonfile"
)

const (
	homeVolume  = "home"
	defaultHome = "/home/agent"
	// idle is the container's first process. A shell collects the processes that the agent abandons, which sleep would not.
	idle = `trap exit TERM; while :; do sleep 86400 & wait; done`
)

// tree is a JSON object. Manifests are built as data, so no name or path can become part of their structure.
type tree = map[string]any

type manifests struct {
	pod, claim []byte
	digest     string // of the pod
}

func (c *Cluster) manifests(ctx context.Context, at place, session string) (wanted manifests, err error) {
	parsed, err := c.template(ctx, at)
	if err == nil {
		wanted, err = render(parsed, c.Image, at, session)
	}
	if err != nil && c.Template != "" && !errors.Is(err, noKubectl) {
		err = badTemplate.With(c.Template, texts.Of(err))
	}
	return wanted, err
}

// template reads the owner's file, and has kubectl turn its YAML into JSON whenever it has changed.
func (c *Cluster) template(ctx context.Context, at place) (parsed []byte, err error) {
	source := kubernetes.Template
	if c.Template != "" {
		if source, err = jsonfile.ReadBytes(c.Home.ReadPath(c.Template, c.Home.Dir)); err == nil {
			source, err = jsonfile.Text(source)
		}
	}
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	parsed, same := c.parsed, bytes.Equal(source, c.source)
	c.mu.Unlock()
	if same {
		return parsed, nil
	}
	if parsed, err = c.kubectl(ctx, at, source, "label", "--local", "--overwrite", "--filename=-", "--output=json", hostLabel+"="); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.source, c.parsed = source, parsed
	return parsed, nil
}

// render makes a session's pod and claim from a template's objects.
func render(template []byte, image string, at place, session string) (wanted manifests, err error) {
	objects := map[string]tree{}
	decoder := json.NewDecoder(bytes.NewReader(template))
	for decoder.UseNumber(); ; {
		var next tree
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return wanted, err
		}
		kind, _ := next["kind"].(string)
		if kind != podKind && kind != claimKind || objects[kind] != nil {
			return wanted, strayObject.With(kind)
		}
		objects[kind] = next
	}
	pod, claim := objects[podKind], objects[claimKind]
	if claim == nil {
		claim = tree{"apiVersion": "v1", "kind": claimKind}
	}
	if pod == nil || len(entries(branch(pod, "spec"), "containers")) == 0 {
		return wanted, noContainer
	}
	spec := branch(pod, "spec")
	agent := entries(spec, "containers")[0]
	if image != "" {
		agent["image"] = image
	}
	furnish(spec, agent, at.name(session))
	confine(spec)
	fill(claim, tree{"spec": tree{"accessModes": []any{"ReadWriteOnce"}, "resources": tree{"requests": tree{"storage": "10Gi"}}}})
	identify(claim, at, session)[unsavedNote] = "[]" // nobody has worked there yet
	notes := identify(pod, at, session)
	notes[containerNote] = agent["name"]
	unsigned, _ := json.Marshal(pod) // all of it has come from JSON
	wanted.digest = digest(string(unsigned))
	notes[templateNote] = wanted.digest
	wanted.pod, _ = json.Marshal(pod)
	wanted.claim, _ = json.Marshal(claim)
	return wanted, nil
}

// identify keeps only the labels and annotations of an object's metadata, adds ours, and returns the annotations.
func identify(o tree, at place, session string) (notes tree) {
	labels, notes := branch(branch(o, "metadata"), "labels"), branch(branch(o, "metadata"), "annotations")
	for key, value := range at.labels() {
		labels[key] = value
	}
	notes[sessionNote] = session
	o["metadata"] = tree{"name": at.name(session), "labels": labels, "annotations": notes}
	delete(o, "status")
	return notes
}

// furnish puts HOME on the session's volume, for the agent and for the init containers that prepare its work.
func furnish(spec, agent tree, claim string) {
	fill(agent, tree{"name": "agent"})
	if agent["command"] == nil && agent["args"] == nil {
		agent["command"] = []any{"sh", "-c", idle}
	}
	home := any(defaultHome)
	if mount := entry(agent, "volumeMounts", "name", homeVolume); mount != nil {
		home = mount["mountPath"]
	} else if variable := entry(agent, "env", "name", "HOME"); variable["value"] != nil {
		home = variable["value"]
	}
	put(spec, "volumes", tree{"name": homeVolume, "persistentVolumeClaim": tree{"claimName": claim}})
	for _, c := range append(entries(spec, "initContainers"), agent) {
		if entry(c, "volumeMounts", "name", homeVolume) == nil {
			put(c, "volumeMounts", tree{"name": homeVolume, "mountPath": home})
		}
		put(c, "env", tree{"name": "HOME", "value": entry(c, "volumeMounts", "name", homeVolume)["mountPath"]})
		if entry(c, "volumeMounts", "mountPath", "/tmp") == nil {
			put(spec, "volumes", tree{"name": "botmux-tmp", "emptyDir": tree{}})
			put(c, "volumeMounts", tree{"name": "botmux-tmp", "mountPath": "/tmp"})
		}
		// Work that is written anywhere else must fail at once, and not vanish with the pod.
		fill(c, tree{"securityContext": tree{"readOnlyRootFilesystem": true}})
	}
}

// confine meets the Pod Security Standard "restricted" wherever the template is silent.
func confine(spec tree) {
	fill(spec, tree{
		"automountServiceAccountToken": false, "enableServiceLinks": false,
		"securityContext": tree{
			"runAsNonRoot": true, "runAsUser": 1000, "runAsGroup": 1000, "fsGroup": 1000, "seccompProfile": tree{"type": "RuntimeDefault"},
			"fsGroupChangePolicy": "OnRootMismatch", // or each start would open all private files to the group
		},
	})
	for _, c := range slices.Concat(entries(spec, "initContainers"), entries(spec, "containers")) {
		fill(c, tree{"securityContext": tree{"allowPrivilegeEscalation": false, "capabilities": tree{"drop": []any{"ALL"}}}})
	}
}

// fill adds the defaults that o does not mention. A null takes back one value, but not a whole object of them.
func fill(o, defaults tree) {
	for key, value := range defaults {
		given, mentioned := o[key]
		inner, isTree := given.(tree)
		if more, nested := value.(tree); !mentioned || nested && given == nil {
			o[key] = value
		} else if nested && isTree {
			fill(inner, more)
		}
	}
}

// branch returns the object under a key, which it adds if need be.
func branch(o tree, key string) tree {
	if _, is := o[key].(tree); !is {
		o[key] = tree{}
	}
	return o[key].(tree)
}

// entries returns the objects of the list under a key.
func entries(o tree, key string) (objects []tree) {
	list, _ := o[key].([]any)
	for _, item := range list {
		if object, is := item.(tree); is {
			objects = append(objects, object)
		}
	}
	return objects
}

// entry returns the first of those whose field has that value, or nil.
func entry(o tree, key, field, value string) tree {
	for _, object := range entries(o, key) {
		if object[field] == value {
			return object
		}
	}
	return nil
}

// put makes an object the first of a list, in place of any that has its name. Only later variables can refer to one.
func put(o tree, key string, object tree) {
	list := []any{object}
	for _, other := range entries(o, key) {
		if other["name"] != object["name"] {
			list = append(list, other)
		}
	}
	o[key] = list
}
