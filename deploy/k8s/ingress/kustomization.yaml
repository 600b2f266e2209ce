# List this folder under `components` in your overlay. Put in your own host, and your controller's namespace and network.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [ingress.yaml]
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - BATON_PUBLIC_URL=https://baton.example
      # Where the controller's pods have their addresses. Baton believes their X-Forwarded-For.
      - BATON_TRUSTED_PROXIES=10.0.0.0/8
patches:
  # Any other pod in that network could otherwise claim to be any client.
  - target: {kind: NetworkPolicy, name: gateway}
    patch: |
      - op: add
        path: /spec/ingress/0/from
        value:
          - namespaceSelector:
              matchLabels: {kubernetes.io/metadata.name: ingress-nginx}
          - podSelector:
              matchLabels: {app.kubernetes.io/name: baton}
