{{- if .Values.alerts.enabled }}
{{- $text := .Files.Get "files/alerts.yml" }}
{{- $text = replace `stack="querygram"` (printf "stack=%q" (include "querygram.stack" .)) $text }}
{{- $text = replace "docs/runbook.md" .Values.alerts.runbookUrl $text }}
{{- $rules := list }}
{{- range (first (fromYaml $text).groups).rules }}
{{- if not (has .alert $.Values.alerts.disabled) }}
{{- $_ := merge .labels (dict "namespace" $.Release.Namespace "stack" (include "querygram.stack" $)) }}
{{- $rules = append $rules . }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "querygram.metadata" (list . "alerts" .Values.alerts.labels) | nindent 2 }}
spec:
  groups:
    - name: querygram
      rules:
        {{- toYaml $rules | nindent 8 }}
{{- end }}
