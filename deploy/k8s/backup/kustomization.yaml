# A backup each night, on a volume of its own, and the way to restore from there.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [backup.yaml, restore.yaml]
patches:
  - path: both-jobs.yaml
    target: {kind: CronJob}
