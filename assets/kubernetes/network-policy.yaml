# Nothing reaches a topic's pod, and it reaches only the cluster's DNS and public addresses.
# The link to the daemon needs no rule, since it goes through the API server and the kubelet.
# Add a rule for a git server, a package mirror or a model gateway that has a private address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: botmux-topics
  namespace: botmux-topics
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/managed-by: botmux
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            # Private networks, and the two ranges in which clouds keep their metadata services.
            except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, 169.254.0.0/16]
        - ipBlock:
            cidr: 2000::/3
      ports:
        - {protocol: TCP, port: 443}
        - {protocol: TCP, port: 80}
        - {protocol: TCP, port: 22}
