# List this folder under `components` in your overlay, if the Prometheus operator runs in your cluster.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [pod-monitor.yaml]
