# Made-up nodes, which prove nothing about your cluster. Replace them with `cdk8s-fleet inventory`.
apiVersion: v1
kind: Node
metadata:
  name: sample-1
  labels: { kubernetes.io/hostname: sample-1, kubernetes.io/os: linux }
status:
  allocatable: { cpu: "4", memory: 16Gi, pods: "110" }
  nodeInfo: { kubeletVersion: v1.31.4 }
---
apiVersion: v1
kind: Node
metadata:
  name: sample-2
  labels: { kubernetes.io/hostname: sample-2, kubernetes.io/os: linux }
status:
  allocatable: { cpu: "4", memory: 16Gi, pods: "110" }
  nodeInfo: { kubeletVersion: v1.31.4 }
