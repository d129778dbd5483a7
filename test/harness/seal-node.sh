#!/bin/sh
# Runs inside the sandbox's namespaces. It hides whatever a kubelet would change on the host, then runs its arguments.
set -eu
[ $$ -eq 1 ] || { echo 'This runs only as process 1 of the sandbox.' >&2; exit 1; }

echo_into() { printf '%s\n' "$1" > "$2"; }

# In a cgroup namespace, fresh mounts show only our own subtree.
umount --recursive /sys/fs/cgroup
mount -t tmpfs tmpfs /sys/fs/cgroup
for controller in $CONTROLLERS; do
  option=$controller
  if [ "$controller" = systemd ]; then option=none,name=systemd; fi
  mkdir "/sys/fs/cgroup/$controller"
  mount -t cgroup -o "$option" cgroup "/sys/fs/cgroup/$controller"
  mkdir "/sys/fs/cgroup/$controller/node"
done
for file in cpuset.cpus cpuset.mems; do
  echo_into "$(cat "/sys/fs/cgroup/cpuset/$file")" "/sys/fs/cgroup/cpuset/node/$file"
done

# The kubelet and containerd have these paths built in.
for folder in /run /var/lib /var/log; do
  mkdir -p "$FLEET_SANDBOX/host$folder"
  mount --bind "$FLEET_SANDBOX/host$folder" "$folder"
done
mount --bind /dev/null /dev/kmsg

# The kubelet insists on these settings. It gets private files, and the real ones become read-only.
mount --bind -o ro /proc/sys /proc/sys
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  private=$(mktemp)
  echo_into "${setting#*=}" "$private"
  mount --bind "$private" "/proc/sys/${setting%=*}"
done
mount --make-rshared /

# Pods join this bridge. The second address is the `kubernetes` Service, so they need no proxy to reach the API.
ip link add pods type bridge
ip link set pods address 02:00:00:00:00:01 up
ip address add 10.97.0.1/24 dev pods
ip address add 10.96.0.1/32 dev pods

exec "$@"
