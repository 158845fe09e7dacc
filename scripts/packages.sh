# shellcheck shell=bash
# Getting missing packages. Sourced by bootstrap and tests/run.

# shellcheck disable=SC2034  # The scripts that source this use these.
build_packages=(g++ cmake ninja-build libboost-dev libboost-filesystem-dev libtomlplusplus-dev libcli11-dev
  nlohmann-json3-dev libcurl4-openssl-dev libarchive-dev libssl-dev)

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Prints those of the Debian packages that are not installed.
missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

# Installs Debian packages if that needs no password. Fails when any is still missing.
apt_install() {
  command -v apt-get >/dev/null || return 1
  local -a missing root=(env DEBIAN_FRONTEND=noninteractive)
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null || return 1
    root=(sudo -n "${root[@]}")
  fi
  say "installing ${missing[*]}"
  "${root[@]}" apt-get -qq update || say 'some package lists could not be updated'
  "${root[@]}" apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

conda_client() {
  local client
  for client in "${MAMBA_EXE-}" micromamba mamba "${CONDA_EXE-}" conda; do
    [[ -n $client ]] && command -v "$client" && return
  done
}

# As many compilers as fit in both the processors and the memory.
build_jobs() {
  local processors gigabytes
  processors=$(nproc)
  gigabytes=$(awk '/^MemAvailable/ { print int($2 / 1048576) }' /proc/meminfo)
  ((${gigabytes:=2} > 0)) || gigabytes=1
  ((processors <= 16)) || processors=16
  echo $((processors < gigabytes ? processors : gigabytes))
}
