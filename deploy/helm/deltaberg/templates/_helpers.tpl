{{- define "deltaberg.name" -}}
{{- $name := ternary .Release.Name (printf "%s-deltaberg" .Release.Name) (contains "deltaberg" .Release.Name) -}}
{{- $name | trunc 59 | trimSuffix "-" -}}
{{- end -}}

{{- define "deltaberg.selector" -}}
app.kubernetes.io/name: deltaberg
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "deltaberg.labels" -}}
{{ include "deltaberg.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "deltaberg.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "deltaberg.name" .) "default" .Values.serviceAccount.create) -}}
{{- end -}}

{{- define "deltaberg.scheme" -}}
{{- if .Values.tlsSecret }}https{{ else }}http{{ end -}}
{{- end -}}
