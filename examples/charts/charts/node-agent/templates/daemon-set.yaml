apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      {{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}
      securityContext:
        runAsUser: 1000
      {{- end }}
      containers:
        - name: agent
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          args:
            - --cluster={{ required "clusterName must be set" .Values.clusterName }}
