# Written by `cdk8s-fleet inventory`. Run it again when nodes or pools change.
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: edge-0
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1a
  name: edge-0
status:
  allocatable:
    cpu: 3920m
    ephemeral-storage: 100Gi
    memory: 15Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.33.4
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: edge-1
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1b
  name: edge-1
status:
  allocatable:
    cpu: 3920m
    ephemeral-storage: 100Gi
    memory: 15Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.33.4
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: edge-2
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1c
  name: edge-2
status:
  allocatable:
    cpu: 3920m
    ephemeral-storage: 100Gi
    memory: 15Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.33.4
