{{- $scheme := include "deltaberg.scheme" . | upper }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "deltaberg.name" . }}
  labels: {{- include "deltaberg.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels: {{- include "deltaberg.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "deltaberg.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/start-up: {{ include "deltaberg.startUpSettings" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "deltaberg.serviceAccount" . }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{- toYaml .Values.image.pullSecrets | nindent 8 }}
      # The pause below, then the 25 s that the server gives requests in progress.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: deltaberg
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --config, /etc/deltaberg/deltaberg.yaml, --host, 0.0.0.0, --port, "8181"]
          ports:
            - name: catalog
              containerPort: 8181
          env:
            - name: JAVA_OPTS
              value: {{ .Values.javaOptions | quote }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- if or .Values.existingSecret .Values.secrets }}
          envFrom:
            {{- with .Values.existingSecret }}
            - secretRef:
                name: {{ . }}
            {{- end }}
            {{- if .Values.secrets }}
            - secretRef:
                name: {{ include "deltaberg.name" . }}-env
            {{- end }}
          {{- end }}
          startupProbe:
            httpGet: {path: /health/live, port: catalog, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health/live, port: catalog, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health/ready, port: catalog, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive until every proxy has heard that the pod is going.
            preStop:
              exec:
                command: [sleep, "5"]
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/deltaberg, readOnly: true}
            - {name: temp, mountPath: /tmp}
            {{- if or .Values.existingSecret .Values.secrets }}
            - {name: secrets, mountPath: /etc/deltaberg-secrets, readOnly: true}
            {{- end }}
            {{- if .Values.tlsSecret }}
            - {name: tls, mountPath: /etc/deltaberg-tls, readOnly: true}
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "deltaberg.name" . }}
        {{- if or .Values.existingSecret .Values.secrets }}
        - name: secrets
          projected:
            sources:
              {{- with .Values.existingSecret }}
              - secret:
                  name: {{ . }}
              {{- end }}
              {{- if .Values.secrets }}
              - secret:
                  name: {{ include "deltaberg.name" . }}-env
              {{- end }}
        {{- end }}
        - name: temp
          emptyDir:
            sizeLimit: {{ .Values.tempSize }}
        {{- with .Values.tlsSecret }}
        - name: tls
          secret:
            secretName: {{ . }}
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "deltaberg.selector" . | nindent 14 }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
