# A base. Set the image and the cluster's URL here, or in an overlay of your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml

labels:
  - pairs:
      app.kubernetes.io/name: antfacets
    includeSelectors: true

images:
  - name: antfacets
    newName: registry.example/antfacets
    newTag: 0.4.0

configMapGenerator:
  - name: antfacets
    literals:
      - ANTFACETS_UPSTREAM=http://opensearch:9200
      - ANTFACETS_WORKERS=2
