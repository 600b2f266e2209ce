# Plain HTTP. Put an Ingress or a load balancer with TLS in front of it: see deploy/k8s/ingress.
apiVersion: v1
kind: Service
metadata: {name: gateway}
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: http, port: 8080, targetPort: http}
