{{/* Short enough for "-endpoint" to follow within the 63 characters of a name. */}}
{{- define "querygram.name" -}}
{{- $name := contains "querygram" .Release.Name | ternary .Release.Name (print .Release.Name "-querygram") -}}
{{- $name | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{/* The metrics' label that tells one installation from another. */}}
{{- define "querygram.stack" -}}
{{ .Release.Namespace }}/{{ .Release.Name }}
{{- end }}

{{/* Empty for the namespace's default. */}}
{{- define "querygram.serviceAccount" -}}
{{- with .Values.serviceAccount }}{{ .name | default (.create | ternary (include "querygram.name" $) "") }}{{ end }}
{{- end }}

{{- define "querygram.selector" -}}
app.kubernetes.io/name: querygram
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root and a role: "worker" or "endpoint". */}}
{{- define "querygram.roleSelector" -}}
{{ include "querygram.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes the root, a component that ends the name, and further labels. */}}
{{- define "querygram.metadata" -}}
{{- $root := index . 0 -}}
{{- $component := index . 1 -}}
name: {{ include "querygram.name" $root }}-{{ $component }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "querygram.roleSelector" (list $root $component) | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  {{- with index . 2 }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* A setting's value as a variable holds it. */}}
{{- define "querygram.variable" -}}
{{- if kindIs "string" . }}{{ . }}
{{- else if kindIs "slice" . }}{{ join "," . }}
{{- else }}{{ toJson . }}
{{- end }}
{{- end }}
