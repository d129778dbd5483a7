#!/bin/sh
# A CNI plugin that wires a pod to the bridge of seal-node.sh. Installed as `loopback`, it brings up lo.
set -eu
PATH=$PATH:/usr/sbin:/usr/bin:/sbin:/bin
cat > /dev/null
in_pod() { nsenter --net="$CNI_NETNS" ip "$@"; }

case $CNI_COMMAND/${0##*/} in
  VERSION/*) echo '{"cniVersion":"0.3.1","supportedVersions":["0.3.1"]}' ;;
  ADD/loopback)
    in_pod link set lo up
    echo '{"cniVersion":"0.3.1"}'
    ;;
  ADD/*)
    host=2
    until mkdir "/run/pod-address-$host" 2> /dev/null; do host=$((host + 1)); done
    ip link add "pod$host" type veth peer name "$CNI_IFNAME" netns "${CNI_NETNS##*/}"
    ip link set "pod$host" master pods up
    in_pod address add "10.97.0.$host/24" dev "$CNI_IFNAME"
    in_pod link set "$CNI_IFNAME" up
    in_pod route add default via 10.97.0.1
    printf '{"cniVersion":"0.3.1","interfaces":[{"name":"%s","sandbox":"%s"}],"ips":[{"version":"4","interface":0,"address":"10.97.0.%s/24"}]}\n' \
      "$CNI_IFNAME" "$CNI_NETNS" "$host"
    ;;
esac
