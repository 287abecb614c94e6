# The daemon itself, in the cluster. It needs rbac.yaml, and a Secret botmux-config with bots.json and config.json.
# A StatefulSet never runs two of them at once. No Service is needed: the daemon calls Feishu, and not the reverse.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: botmux
  namespace: botmux
spec:
  replicas: 1
  serviceName: botmux
  selector:
    matchLabels:
      app.kubernetes.io/name: botmux
  template:
    metadata:
      labels:
        app.kubernetes.io/name: botmux
    spec:
      serviceAccountName: botmux
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: botmux
          image: botmux
          # botmux edits its own settings, so the Secret only supplies the files that the volume lacks.
          command:
            - sh
            - -ec
            - |
              umask 077
              mkdir -p "$HOME/.botmux"
              for file in /etc/botmux/*; do
                [ -e "$HOME/.botmux/${file##*/}" ] || cat "$file" >"$HOME/.botmux/${file##*/}"
              done
              exec tini -- botmux run
          env:
            - {name: HOME, value: /home/agent}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /home/agent}
            - {name: config, mountPath: /etc/botmux, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          secret: {secretName: botmux-config}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
