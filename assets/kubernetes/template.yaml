# Each topic's pod and volume. Do not apply this file: copy it, and name the copy as a host's "template".
# botmux adds the names, the volume at $HOME, and safe settings wherever this is silent. See docs/kubernetes.md.
apiVersion: v1
kind: Pod
spec:
  containers:
    - name: agent
      image: botmux
      envFrom:
        - secretRef:
            name: botmux-model
      resources:
        requests: {cpu: 250m, memory: 1Gi}
        limits: {memory: 4Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
spec:
  resources:
    requests: {storage: 10Gi}
