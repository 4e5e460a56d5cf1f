{{- range $role := list "worker" "endpoint" }}
{{- $budget := (index $.Values $role).disruptionBudget }}
{{- if $budget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "querygram.metadata" (list $ $role dict) | nindent 2 }}
spec:
  maxUnavailable: {{ $budget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "querygram.roleSelector" (list $ $role) | nindent 6 }}
{{- end }}
{{- end }}
