# For a NATS cluster that you already run. Add the accounts of secrets/keys/accounts.conf to its servers first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: baton
resources:
  - ../../base/baton
  - ../../apply
  - ../../backup
  - ../../../../examples/field-service
images:
  - {name: baton, newName: baton, newTag: dev}
configMapGenerator:
  - name: settings
    behavior: merge
    literals: ["BATON_NATS=nats://nats.messaging:4222"] # the Service "nats" in the namespace "messaging"
patches:
  - target: {kind: NetworkPolicy, name: to-nats}
    patch: |
      - op: replace
        path: /spec/egress/0/to
        value:
          - namespaceSelector:
              matchLabels: {kubernetes.io/metadata.name: messaging}
  - patch: |
      $patch: delete
      apiVersion: v1
      kind: Secret
      metadata: {name: nats-server}
