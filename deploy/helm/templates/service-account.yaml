{{- with .Values.serviceAccount }}
{{- if .create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "querygram.serviceAccount" $ | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "querygram.selector" $ | nindent 4 }}
  annotations: {{ toJson .annotations }}
{{- else if .annotations }}
{{- fail "serviceAccount.annotations need serviceAccount.create" }}
{{- end }}
{{- end }}
