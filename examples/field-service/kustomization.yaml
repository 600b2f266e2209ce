# This project as a ConfigMap, for the Job in deploy/k8s/apply.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: project
    files: [baton.yaml, parties.evie, repair.evie]
