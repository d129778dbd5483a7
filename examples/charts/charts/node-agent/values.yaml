clusterName: ""
image:
  repository: registry.example.com/node-agent
  tag: latest
