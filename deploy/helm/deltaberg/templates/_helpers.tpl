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

{{/*
What a running server cannot take up, so that a change to it must replace the pods: a few keys, the
names of the environment variables that the settings read, and the secrets that are not read from
their files.
*/}}
{{- define "deltaberg.startUpSettings" -}}
{{- $keys := pick (fromYaml .Values.config) "tls" "log-format" "cache-size" "writable" -}}
{{- $variables := regexFindAll "[$][{][A-Za-z0-9_]+[}]" .Values.config -1 | uniq | sortAlpha -}}
{{- $environment := dict -}}
{{- range $name, $value := .Values.secrets -}}
{{- $isFile := contains (printf "${file:/etc/deltaberg-secrets/%s}" $name) $.Values.config -}}
{{- if or (not $isFile) (has (printf "${%s}" $name) $variables) (contains $name (toJson $keys)) -}}
{{- $_ := set $environment $name $value -}}
{{- end -}}
{{- end -}}
{{- list $keys $variables $environment | toJson -}}
{{- end -}}
