apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: antfacets-profile
spec:
  accessModes: [ReadWriteMany] # the replicas are on several nodes
  resources:
    requests: {storage: 1Gi}
---
# Only a template for `kubectl create job`. On a schedule, pods of different ages would have different profiles.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: antfacets-learn
spec:
  suspend: true
  schedule: "@monthly"
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 3600
      template:
        spec:
          restartPolicy: Never
          enableServiceLinks: false
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: learn
              image: antfacets
              args: [learn]
              envFrom:
                - configMapRef:
                    name: antfacets
                - secretRef: # ANTFACETS_CHECK_USER and ANTFACETS_CHECK_PASSWORD
                    name: antfacets-learn
                    optional: true
              resources:
                requests: {cpu: "1", memory: 1Gi}
                limits: {memory: 1280Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: profile, mountPath: /var/lib/antfacets}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: profile
              persistentVolumeClaim: {claimName: antfacets-profile}
            - name: tmp
              emptyDir: {medium: Memory, sizeLimit: 128Mi}
