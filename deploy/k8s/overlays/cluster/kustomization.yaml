# For three nodes or more. Copy this folder, and put in your own project and image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: baton
resources:
  - ../../base
  - ../../apply
  - ../../backup
  - ../../../../examples/field-service
# components:
#   - ../../ingress
#   - ../../pod-monitor
images:
  - {name: baton, newName: baton, newTag: dev}
