# Written by `cdk8s-fleet inventory`. Run it again when nodes or pools change.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  labels:
    pools.operator.machineconfiguration.openshift.io/master: ""
  name: master
spec:
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/master: ""
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  labels:
    pools.operator.machineconfiguration.openshift.io/worker: ""
  name: worker
spec:
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/worker: ""
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: dev-0
    kubernetes.io/os: linux
    node-role.kubernetes.io/control-plane: ""
    node-role.kubernetes.io/master: ""
    node-role.kubernetes.io/worker: ""
    topology.kubernetes.io/zone: eu-west-1a
  name: dev-0
status:
  allocatable:
    cpu: 15500m
    ephemeral-storage: 100Gi
    memory: 62Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
