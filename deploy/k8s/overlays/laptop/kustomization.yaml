# For one small node: one NATS server, and one replica of each service.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: baton
resources:
  - ../../base
  - ../../apply
  - ../../../../examples/field-service
configMapGenerator:
  - name: nats
    behavior: merge
    literals: ["cluster.conf=# alone"]
  - name: settings
    behavior: merge
    literals: [BATON_LOG_FORMAT=text, BATON_MAX_DISK=1536MiB]
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/replicas, value: 1}
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests, value: {cpu: 20m, memory: 64Mi}}
  - target: {kind: StatefulSet}
    patch: |
      - {op: replace, path: /spec/replicas, value: 1}
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests, value: {cpu: 100m, memory: 512Mi}}
      - {op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 2Gi}
  - patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: nats}
      spec:
        template:
          spec:
            containers:
              - name: nats
                env: [{name: ROUTES, $patch: delete}]
