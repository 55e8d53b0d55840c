#!/usr/bin/env bash
# `source container.sh ROOT` gives a trial a minimal Debian in the folder ROOT, of this machine's own
# release. It boots under systemd, with no network but loopback.

root=$1
nspawn=(systemd-nspawn --quiet --directory "$root" --register=no --keep-unit --link-journal=no)

inside() { nsenter --target "$init" --all env -i PATH=/usr/sbin:/usr/bin "$@"; }
property() { inside systemctl show --value --property "$1" cutwater; }
journal() { inside journalctl --unit cutwater --output cat "$@"; }
runs_anew() { [[ $(property ActiveState) == active && $(property MainPID) != "$1" ]]; }

# get PATH [CURL_ARG...]
get() { nsenter --target "$init" --net curl -fsS --noproxy '*' "http://127.0.0.1:9780$1" "${@:2}"; }

# add_package DEB NAME copies the package to /srv/NAME, and installs only what it depends on.
add_package() {
  [[ -d $root ]] || debootstrap --variant=minbase --include=systemd-sysv,dbus \
    "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$root"
  cp /etc/hosts "$root/etc/hosts"
  cp "$1" "$root/srv/$2"
  "${nspawn[@]}" --pipe --setenv=DEBIAN_FRONTEND=noninteractive sh -ec "
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends /srv/$2
    dpkg --purge cutwater
    rm -rf /etc/cutwater /var/lib/cutwater /var/log/journal" >/dev/null
}

boot() {
  "${nspawn[@]}" --boot --private-network --capability=CAP_IPC_LOCK --console=passive >/dev/null &
  container=$!
  trap '(($? == 0)) || journal --lines 15 || true; kill $container; wait' EXIT
  expect "the container starts" pgrep --parent $container --exact systemd
  init=$(pgrep --parent $container --exact systemd)
  expect "systemd is up" inside systemctl is-active multi-user.target
}
