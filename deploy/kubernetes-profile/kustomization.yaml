# The base in ../kubernetes, with a profile. That is on a volume, as it can outgrow the 1 MiB of a ConfigMap.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ../kubernetes
  - learn.yaml

images: # as in the base
  - name: antfacets
    newName: registry.example/antfacets
    newTag: 0.4.0

configMapGenerator:
  - name: antfacets
    behavior: merge
    literals:
      - ANTFACETS_PROFILE=/var/lib/antfacets/topics.profile

patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: antfacets
      spec:
        template:
          spec:
            containers:
              - name: antfacets
                volumeMounts:
                  - {name: profile, mountPath: /var/lib/antfacets, readOnly: true}
            volumes:
              - name: profile
                persistentVolumeClaim: {claimName: antfacets-profile}
