# Discovery lists services and nothing else. For another namespace, repeat the
# Role and the RoleBinding there.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: flink-bp
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: flink-bp
rules:
  - apiGroups: [""]
    resources: [services]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: flink-bp
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: flink-bp
subjects:
  - kind: ServiceAccount
    name: flink-bp
