apiVersion: apps/v1
kind: Deployment
metadata:
  name: flink-bp
spec:
  # One process owns the store, so the old pod must stop before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  template:
    spec:
      serviceAccountName: flink-bp
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: flink-bp
          image: flink-bp
          args: [serve, --config, /etc/flink-bp/config.yaml]
          envFrom:
            - secretRef:
                name: flink-bp
          env:
            - name: GOMEMLIMIT
              value: 800MiB
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            # The bot checks every page of its store first, which a slow disk makes last.
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/flink-bp, readOnly: true}
            - {name: data, mountPath: /var/lib/flink-bp}
            - {name: backups, mountPath: /var/backups/flink-bp}
      volumes:
        - name: config
          configMap:
            name: flink-bp
        - name: data
          persistentVolumeClaim:
            claimName: flink-bp
        - name: backups
          persistentVolumeClaim:
            claimName: flink-bp-backups
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flink-bp
spec:
  # Block storage: the store's file lock is not safe on NFS.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      # For 1,000 jobs, with the default "evidence" settings.
      storage: 4Gi
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flink-bp-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      # Three backups and the one being written, for 1,000 jobs.
      storage: 16Gi
---
apiVersion: v1
kind: Service
metadata:
  name: flink-bp
spec:
  # The bot is not ready while Slack is down, yet it still stores alerts and serves metrics.
  publishNotReadyAddresses: true
  ports:
    - name: http
      port: 8080
      targetPort: http
