apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: antfacets
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: antfacets
