apiVersion: apps/v1
kind: Deployment
metadata:
  name: antfacets
spec:
  # No `replicas`: each apply would undo the autoscaler's choice.
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9280"
        prometheus.io/path: /_antfacets/metrics
    spec:
      # Or each Service named antfacets-* would add ANTFACETS_* variables, and an unknown one stops start-up.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45 # the preStop pause, then drain_timeout
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: antfacets
      containers:
        - name: antfacets
          image: antfacets
          envFrom:
            - configMapRef:
                name: antfacets
          ports:
            - name: http
              containerPort: 9280
          # A core and 400 MB for each worker.
          resources:
            requests: {cpu: "2", memory: 800Mi}
            limits: {cpu: "2", memory: 1Gi}
          # The port opens once the model and the profile are loaded.
          startupProbe:
            httpGet: {path: /_antfacets/health, port: http}
            periodSeconds: 2
            failureThreshold: 90
          # Never `ready`: a restart does not bring a cluster back.
          livenessProbe:
            httpGet: {path: /_antfacets/health, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /_antfacets/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            preStop: # requests still arrive until every node has seen that the pod is going
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp # the workers' heartbeats, the metrics and the kernel cache
          emptyDir: {medium: Memory, sizeLimit: 128Mi}
