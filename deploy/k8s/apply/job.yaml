apiVersion: batch/v1
kind: Job
metadata: {name: apply}
spec:
  # It fails until the gateway is up. Each try leaves a pod, whose log says why.
  backoffLimit: 8
  # A Job cannot be changed, so it makes way for the next.
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels: {app.kubernetes.io/name: baton, app.kubernetes.io/component: apply}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: baton
          image: baton:dev
          args: [apply, /project]
          envFrom:
            - configMapRef: {name: settings}
          env:
            - {name: BATON_URL, value: "http://gateway:8080"}
            # With the gateway's key it makes itself a short token of the operator.
            - {name: BATON_NATS_CREDENTIALS, value: /etc/baton/key}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /etc/baton, readOnly: true}
            - {name: project, mountPath: /project, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: gateway-key}
        - name: project
          configMap: {name: project}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: apply}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: apply}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: gateway}
      ports: [{port: 8080}]
