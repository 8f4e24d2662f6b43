# "node-labels manifests ID -o helm-values" prints these for a cluster, from clusters.json.

# The handler in this cluster, in place of a Worker: see docs/in-cluster.md. It needs no other value.
inCluster:
  enabled: false
  # Any image whose entry point is Node 22.19 or later, and whose user is not root.
  # Empty means gcr.io/distroless/nodejs24-debian13:nonroot.
  image: ""
  replicas: 2
  # The pods' port. 0 means 10250, or 9443 with hostNetwork.
  port: 0
  # For a control plane that has no route to pods.
  hostNetwork: false
  # cert-manager makes the certificate. Argo CD needs this.
  certManager: false
  # These four are as for the tunnel, below.
  tolerations: []
  nodeSelector: {}
  resources: {}
  imagePullSecrets: []
# With inCluster: what pods may read, as in clusters.json.
policy: {}

# The Worker's URL, and this cluster's ID as in clusters.json. With inCluster, the ID is "local" by default.
url: ""
clusterId: ""
# Only for a urlSecret caller. Give it by --set-file, and keep it out of git.
urlSecret: ""
# PEM. Only for a Worker whose certificate is not publicly trusted.
ca: ""
# oidc or tokenRequest, as in clusters.json.
credential: oidc

# False leaves the webhook out, for a cluster that the handler cannot serve yet.
webhook: true
# best-effort, guaranteed or kubelet: see docs/outages.md, also before you change it.
delivery: guaranteed
# Call only for the namespaces whose node-labels/mode is on or strict.
optIn: false
# Never called, whatever their label.
exclude: [kube-system, kube-node-lease, node-labels]
timeoutSeconds: 3
# Queue bindings before the webhook's timeout starts. For a scheduler whose rate limit is raised.
paceBindings: false
# By name. With inCluster, each is a whole rule, as in clusters.json.
# For a Worker, each has only its selectors, any onOutage, and "requires: true" if it requires a value.
rules: {}
# For every object and our pods. They are in no selector.
commonLabels: {}
# True on AKS, which otherwise rewrites the webhook's namespace selectors.
aks: false

# The handler, the tunnel and the accounts of tokenRequest live in the namespace node-labels. False if it exists already.
# No upgrade or uninstall deletes it.
createNamespace: true

tunnel:
  enabled: false
  # An existing Secret in node-labels, with the tunnel's token under the key "token".
  secret: cloudflared
  image: docker.io/cloudflare/cloudflared:2026.8.2
  # Must be quic where the route is Workers VPC. Empty lets cloudflared choose.
  protocol: ""
  replicas: 2
  tolerations: []
  # Added to kubernetes.io/os: linux.
  nodeSelector: {}
  # Empty means requests of 50m and 64Mi, and a limit of 256Mi. Anything else replaces all three.
  resources: {}
  # Each is { name: SECRET }, in node-labels.
  imagePullSecrets: []

# The command line sets this while it changes a delivery, a host, a certificate, a credential or a rule. Leave it as it is.
transition: {}
