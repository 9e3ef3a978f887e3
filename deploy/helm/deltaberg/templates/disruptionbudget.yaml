apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "deltaberg.name" . }}
  labels: {{- include "deltaberg.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "deltaberg.selector" . | nindent 6 }}
