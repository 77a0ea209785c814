# For the official chart nats/nats, with the nats-accounts.yaml that `bureau deploy` writes.
# The Secret nats-tls needs tls.crt, tls.key and ca.crt, for the names nats and *.nats-headless.
config:
  cluster:
    enabled: true
    replicas: 3
    tls: { enabled: true, secretName: nats-tls }
  jetstream:
    enabled: true
    fileStore:
      pvc: { size: 10Gi }
  nats:
    tls: { enabled: true, secretName: nats-tls }
tlsCA: { enabled: true, secretName: nats-tls }
natsBox: { enabled: false }
podTemplate:
  topologySpreadConstraints:
    kubernetes.io/hostname: { maxSkew: 1, whenUnsatisfiable: ScheduleAnyway }
  merge:
    spec:
      securityContext:
        { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
container:
  # A cluster of 2.15 may never come back after all of its servers lose power: see docs/durability.md.
  image: { tag: 2.14.10-alpine }
  merge: &restricted
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
reloader:
  merge: *restricted
