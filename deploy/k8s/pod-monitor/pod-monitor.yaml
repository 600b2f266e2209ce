# The network policy "monitoring" lets in only a Prometheus in the namespace of that name.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: baton
  # Whatever the podMonitorSelector of your Prometheus asks for.
  labels: {release: kube-prometheus-stack}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: baton}
  jobLabel: app.kubernetes.io/component
  podMetricsEndpoints:
    - {port: metrics, path: /metrics, interval: 30s}
