# Three daemons on a PostgreSQL of your own. Push the image of deploy/Dockerfile, name it below, and then:
#
#   kubectl create secret generic rota-store --from-literal=url=postgres://USER:PASSWORD@HOST/DATABASE
#   deploy/certificates tls rota && kubectl create secret tls rota-tls --cert tls/tls.crt --key tls/tls.key
#   kubectl apply -f deploy/kubernetes.yaml
#   kubectl exec rota-0 -- rota token issue --role owner
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rota
spec:
  replicas: 3
  serviceName: rota
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: rota }
  template:
    metadata:
      labels: { app: rota }
    spec:
      automountServiceAccountToken: false
      # They would set variables such as ROTA_PORT.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: rota
          image: rota
          env:
            - { name: ROTA_LISTEN, value: "0.0.0.0:7682" }
            - { name: ROTA_METRICS_LISTEN, value: "0.0.0.0:9682" }
            - { name: ROTA_TLS_CERT, value: /etc/rota/tls.crt }
            - { name: ROTA_TLS_KEY, value: /etc/rota/tls.key }
            - name: ROTA_STORE
              valueFrom:
                secretKeyRef: { name: rota-store, key: url }
          ports:
            - { name: grpc, containerPort: 7682 }
            - { name: metrics, containerPort: 9682 }
          # The kubelet's gRPC probes cannot use TLS, so they ask the metrics port.
          startupProbe:
            grpc: { port: 9682 }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: { port: 9682 }
            periodSeconds: 2
          # Health says not serving while the database is lost, which a restart would not mend.
          livenessProbe:
            tcpSocket: { port: 9682 }
          resources:
            requests: { cpu: "1", memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/rota }
            - { name: tls, mountPath: /etc/rota, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: rota-tls, defaultMode: 0440 }
  # It holds only this daemon's owner token. Without it, every restart would issue another.
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 64Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: rota
spec:
  selector: { app: rota }
  ports:
    - { name: grpc, port: 7682, appProtocol: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rota
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: rota }
