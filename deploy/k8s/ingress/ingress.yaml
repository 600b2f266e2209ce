# The annotations are those of ingress-nginx. Any other controller needs the same settings, in its own words.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: gateway
  annotations:
    # Above --max-file, or photos are refused. The default is 1m.
    nginx.ingress.kubernetes.io/proxy-body-size: 33m
    # Baton can then refuse an upload before it is sent.
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    # Streams must pass message by message, and a long poll may be silent for ten minutes.
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "660"
    # Trackers and some senders of webhooks have their token in the URL.
    nginx.ingress.kubernetes.io/enable-access-log: "false"
spec:
  ingressClassName: nginx
  tls:
    - hosts: [baton.example]
      secretName: gateway-tls
  rules:
    - host: baton.example
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: gateway
                port: {name: http}
