apiVersion: v1
kind: Service
metadata:
  name: antfacets
spec:
  ports:
    - name: http
      port: 9280
      targetPort: http
