# Baton and a NATS cluster of its own. The overlays add a project.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: baton
resources: [baton, nats]
