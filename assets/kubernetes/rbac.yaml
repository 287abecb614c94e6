# The topics get a namespace of their own, because whoever may create a pod there can read its Secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: botmux-topics
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: Namespace
metadata:
  name: botmux
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: botmux
  namespace: botmux
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: botmux
  namespace: botmux-topics
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, create, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create] # over a WebSocket, exec is a GET
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, create, patch, delete] # patch notes whether a volume holds unpushed work
  - apiGroups: [""]
    resources: [events]
    verbs: [list] # to say why a volume does not come
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: botmux
  namespace: botmux-topics
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: botmux
subjects:
  - kind: ServiceAccount
    name: botmux
    namespace: botmux
