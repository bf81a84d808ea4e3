apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: antfacets
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: antfacets
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60 # a worker clusters one window at a time, so queues form well below 100
