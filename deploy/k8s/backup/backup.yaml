apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: backups}
spec:
  # Give it a storageClassName whose volumes are encrypted, lie apart from those of NATS, and have reclaimPolicy: Retain.
  accessModes: [ReadWriteOnce]
  resources:
    # It needs room for one backup more than are kept.
    requests: {storage: 100Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  # BatonBackupOverdue expects one a day.
  schedule: "17 2 * * *"
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      backoffLimit: 3
      # One that hangs would keep all later ones from starting.
      activeDeadlineSeconds: 14400
      template:
        metadata:
          labels: {app.kubernetes.io/component: backup}
        spec:
          containers:
            - name: baton
              args: [backup, /backups, --keep, "7"]
              resources:
                requests: {cpu: 250m, memory: 256Mi}
                limits: {memory: 1Gi}
          volumes:
            - name: key
              secret: {secretName: gateway-key}
