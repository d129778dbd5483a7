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
    example.com/role: control-planes
    hypershift.openshift.io/cluster: clusters-blue
    hypershift.openshift.io/control-plane: "true"
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: hosting-0
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    topology.kubernetes.io/zone: eu-west-1a
  name: hosting-0
spec:
  taints:
    - { effect: NoSchedule, key: example.com/dedicated }
    - { effect: NoSchedule, key: hypershift.openshift.io/control-plane, value: "true" }
status:
  allocatable:
    cpu: 15500m
    ephemeral-storage: 100Gi
    memory: 62Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: v1
kind: Node
metadata:
  labels:
    example.com/role: control-planes
    hypershift.openshift.io/control-plane: "true"
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: hosting-1
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    topology.kubernetes.io/zone: eu-west-1b
  name: hosting-1
spec:
  taints:
    - { effect: NoSchedule, key: example.com/dedicated }
    - { effect: NoSchedule, key: hypershift.openshift.io/control-plane, value: "true" }
status:
  allocatable:
    cpu: 15500m
    ephemeral-storage: 100Gi
    memory: 62Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: v1
kind: Node
metadata:
  labels:
    example.com/role: control-planes
    hypershift.openshift.io/control-plane: "true"
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: hosting-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    topology.kubernetes.io/zone: eu-west-1c
  name: hosting-2
spec:
  taints:
    - { effect: NoSchedule, key: example.com/dedicated }
    - { effect: NoSchedule, key: hypershift.openshift.io/control-plane, value: "true" }
status:
  allocatable:
    cpu: 15500m
    ephemeral-storage: 100Gi
    memory: 62Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: master-0
    kubernetes.io/os: linux
    node-role.kubernetes.io/control-plane: ""
    node-role.kubernetes.io/master: ""
    topology.kubernetes.io/zone: eu-west-1a
  name: master-0
spec:
  taints:
    - { effect: NoSchedule, key: node-role.kubernetes.io/master }
status:
  allocatable:
    cpu: 7500m
    ephemeral-storage: 100Gi
    memory: 30Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: master-1
    kubernetes.io/os: linux
    node-role.kubernetes.io/control-plane: ""
    node-role.kubernetes.io/master: ""
    topology.kubernetes.io/zone: eu-west-1b
  name: master-1
spec:
  taints:
    - { effect: NoSchedule, key: node-role.kubernetes.io/master }
status:
  allocatable:
    cpu: 7500m
    ephemeral-storage: 100Gi
    memory: 30Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: master-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/control-plane: ""
    node-role.kubernetes.io/master: ""
    topology.kubernetes.io/zone: eu-west-1c
  name: master-2
spec:
  taints:
    - { effect: NoSchedule, key: node-role.kubernetes.io/master }
status:
  allocatable:
    cpu: 7500m
    ephemeral-storage: 100Gi
    memory: 30Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: worker-0
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    topology.kubernetes.io/zone: eu-west-1a
  name: worker-0
status:
  allocatable:
    cpu: 15500m
    ephemeral-storage: 100Gi
    memory: 62Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: worker-1
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    topology.kubernetes.io/zone: eu-west-1b
  name: worker-1
status:
  allocatable:
    cpu: 15500m
    ephemeral-storage: 100Gi
    memory: 62Gi
    pods: "250"
  nodeInfo:
    kubeletVersion: v1.31.6
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: hypershift-control-plane
preemptionPolicy: Never
value: 100000000
