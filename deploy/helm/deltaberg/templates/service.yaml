apiVersion: v1
kind: Service
metadata:
  name: {{ include "deltaberg.name" . }}
  labels: {{- include "deltaberg.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "deltaberg.selector" . | nindent 4 }}
  ports:
    - name: catalog
      port: {{ .Values.service.port }}
      targetPort: catalog
      appProtocol: {{ include "deltaberg.scheme" . }}
