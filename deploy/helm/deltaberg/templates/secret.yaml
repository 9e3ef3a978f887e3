{{- if .Values.secrets }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "deltaberg.name" . }}-env
  labels: {{- include "deltaberg.labels" . | nindent 4 }}
data:
  {{- range $name, $value := .Values.secrets }}
  {{ $name | quote }}: {{ toString $value | b64enc | quote }}
  {{- end }}
{{- end }}
