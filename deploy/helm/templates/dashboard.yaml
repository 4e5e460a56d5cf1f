{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "querygram.metadata" (list . "dashboard" .Values.dashboard.labels) | nindent 2 }}
data:
  querygram.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
