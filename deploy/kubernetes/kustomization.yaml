apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The namespace in which Flink runs. config.yaml names it too.
namespace: flink
labels:
  - pairs:
      app.kubernetes.io/name: flink-bp
    includeSelectors: true
resources:
  - rbac.yaml
  - deployment.yaml
configMapGenerator:
  - name: flink-bp
    files: [config.yaml]
images:
  # Build the Dockerfile, push it, and name it here.
  - name: flink-bp
    newName: flink-bp
    newTag: dev
