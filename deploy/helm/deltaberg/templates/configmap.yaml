apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "deltaberg.name" . }}
  labels: {{- include "deltaberg.labels" . | nindent 4 }}
data:
  deltaberg.yaml: {{ required "config must hold the settings: pass --set-file config=deltaberg.yaml" .Values.config | toJson }}
