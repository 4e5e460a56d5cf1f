{{- range $role, $command := dict "worker" "worker" "endpoint" "serve" }}
{{- $own := index $.Values $role }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "querygram.metadata" (list $ $role dict) | nindent 2 }}
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy:
    {{- if eq $role "worker" }}
    # Workers of two versions must not write together. Searches wait in Kafka meanwhile.
    type: Recreate
    {{- else }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "querygram.roleSelector" (list $ $role) | nindent 6 }}
  template:
    metadata:
      {{- $selector := include "querygram.roleSelector" (list $ $role) | fromYaml }}
      labels: {{ merge dict $selector $own.podLabels $.Values.podLabels | toJson }}
      annotations: {{ merge dict $own.podAnnotations $.Values.podAnnotations | toJson }}
    spec:
      {{- with include "querygram.serviceAccount" $ }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: {{ $.Values.serviceAccount.automountToken }}
      # A Service named querygram-... would add QUERYGRAM_ variables, which read as settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext: {{ toJson $.Values.podSecurityContext }}
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      nodeSelector: {{ toJson $own.nodeSelector }}
      tolerations: {{ toJson $own.tolerations }}
      affinity: {{ toJson $own.affinity }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "querygram.roleSelector" (list $ $role) | nindent 14 }}
      containers:
        - name: {{ $role }}
          image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [{{ $command }}]
          envFrom:
            - secretRef:
                name: {{ $.Values.existingSecret | quote }}
            {{- range $.Values.extraEnvFrom }}
            - {{ toJson . }}
            {{- end }}
          env:
            # IPv6 and IPv4.
            - {name: QUERYGRAM_HOST, value: "::"}
            - {name: QUERYGRAM_{{ eq $role "worker" | ternary "WORKER_PORT" "PORT" }}, value: "8080"}
            {{- range $name, $value := $.Values.settings }}
            - name: QUERYGRAM_{{ upper $name }}
              value: {{ include "querygram.variable" $value | quote }}
            {{- end }}
            {{- range concat $.Values.extraEnv $own.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          # Ten minutes, for an endpoint to load a large store.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          {{- if eq $role "endpoint" }}
          # Requests still arrive for a moment after the pod has left its Service.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          resources: {{ toJson $own.resources }}
          securityContext: {{ toJson $.Values.securityContext }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: home, mountPath: /var/lib/querygram}
            {{- range $.Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        # The compiled code, and an endpoint's index.
        - {name: tmp, emptyDir: {}}
        - {name: home, emptyDir: {}}
        {{- range $.Values.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
