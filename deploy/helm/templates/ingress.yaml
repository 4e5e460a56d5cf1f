{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "querygram.metadata" (list $ "public" dict) | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}
  {{- end }}
  rules:
    - host: {{ required "ingress.host is needed when the ingress is enabled" .host | quote }}
      http:
        paths:
          {{- range list "/suggest" "/next" "/trending" "/opensearch" "/opensearch.xml" "/querygram.js" "/picks" "/openapi.json" }}
          - path: {{ . }}
            {{- /* ingress-nginx 1.12.0 to 1.12.5 refuses an Exact path that has a dot. */}}
            pathType: {{ contains "." . | ternary "ImplementationSpecific" "Exact" }}
            backend:
              service:
                name: {{ include "querygram.name" $ }}-endpoint
                port: {name: http}
          {{- end }}
{{- end }}
{{- end }}
