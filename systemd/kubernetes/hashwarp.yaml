# One daemon for each GPU. Set the pool, the password, the image and the replicas, then apply it.
# It needs NVIDIA's device plugin and a default storage class. See docs/kubernetes.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hashwarp
data:
  hashwarp.toml: |
    [monitoring]
    metrics = "0.0.0.0:9420"

    [[pool]]
    url = "stratum+tcp://pool.example:3333"
    user = "account.{hostname}"
    password_file = "secret/password"
---
apiVersion: v1
kind: Secret
metadata:
  name: hashwarp
stringData:
  password: x
---
apiVersion: apps/v1
# Unlike a DaemonSet, this can give each pod a volume that outlives it without a root user's help.
kind: StatefulSet
metadata:
  name: hashwarp
spec:
  replicas: 1
  serviceName: hashwarp
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: hashwarp}
  # The state holds found blocks, so it stays when a pod is deleted or the set is made smaller.
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hashwarp}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9420"
    spec:
      # Needed unless NVIDIA's is the nodes' default runtime; "kubectl get runtimeclass" lists it.
      # runtimeClassName: nvidia
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hashwarp
          image: registry.example/hashwarp:0.1.0
          env:
            - name: NODE_NAME # for "${NODE_NAME}" in the configuration
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          ports:
            - {name: metrics, containerPort: 9420}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {nvidia.com/gpu: 1, memory: 1Gi}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 45
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
          # Long enough for the daemon to retry a parked GPU by itself.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 30
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/hashwarp, readOnly: true}
            - {name: state, mountPath: /var/lib/hashwarp}
      volumes:
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: hashwarp}
              - secret:
                  name: hashwarp
                  items: [{key: password, path: secret/password}]
