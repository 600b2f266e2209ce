apiVersion: apps/v1
kind: Deployment
metadata: {name: every-service}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      # A Service whose name begins with "baton" would otherwise set BATON_ variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: baton}
          matchLabelKeys: [app.kubernetes.io/component, pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: baton}
          matchLabelKeys: [app.kubernetes.io/component, pod-template-hash]
      containers:
        - name: baton
          image: baton:dev
          ports:
            - {name: metrics, containerPort: 9464}
          env:
            - {name: BATON_METRICS_LISTEN, value: "0.0.0.0:9464"}
            - {name: BATON_NATS_CREDENTIALS, value: /etc/baton/key}
            # A container that restarts in its pod then does not wait out its own lease.
            - name: BATON_REPLICA_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          # It answers from the first moment and whatever NATS does, so a long recovery needs no startup probe.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 3
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /etc/baton, readOnly: true}
