{{- range $role := list "worker" "endpoint" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "querygram.metadata" (list $ $role dict) | nindent 2 }}
spec:
  {{- if eq $role "worker" }}
  # Only for Prometheus to find the workers.
  clusterIP: None
  {{- end }}
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "querygram.roleSelector" (list $ $role) | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end }}
