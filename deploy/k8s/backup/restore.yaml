# It never runs by itself, and is only the pattern for `kubectl create job --from cronjob/restore`: see docs/operations.md.
apiVersion: batch/v1
kind: CronJob
metadata: {name: restore}
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata:
          labels: {app.kubernetes.io/component: restore}
        spec:
          containers:
            - name: baton
              # A folder stands for its newest backup.
              args: [restore, /backups, --keep-tokens]
              resources:
                # It holds the state of all partitions.
                requests: {cpu: 250m, memory: 1Gi}
                limits: {memory: 4Gi}
          volumes:
            # Yours to make for the occasion, and to delete afterwards.
            - name: key
              secret: {secretName: admin-key}
