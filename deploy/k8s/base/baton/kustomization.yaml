apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../secrets
  - namespace.yaml
  - deployments.yaml
  - gateway.yaml
  - budgets.yaml
  - network.yaml
patches:
  - path: every-service.yaml
    target: {kind: Deployment}
labels:
  - pairs: {app.kubernetes.io/name: baton}
    includeTemplates: true
configMapGenerator:
  # Every flag of `baton serve` has a variable. A change here restarts the pods, one at a time.
  - name: settings
    literals:
      - BATON_NATS=nats://nats:4222
      - BATON_LOG_FORMAT=json
      # New work is refused at 80% of this. Keep it below the size of a NATS volume.
      - BATON_MAX_DISK=16GiB
