# shellcheck shell=bash
# The tests' cache, tools and build. Sourced from the repository's root, after scripts/packages.sh.
# shellcheck disable=SC2154  # That file sets build_packages.

export CUDAENV_TEST_CACHE=${CUDAENV_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cudaenv-tests}
export CCACHE_DIR=$CUDAENV_TEST_CACHE/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 PYTHONDONTWRITEBYTECODE=1
tools=$CUDAENV_TEST_CACHE/tools toolchain=$CUDAENV_TEST_CACHE/toolchain

# What the quick tier runs. Each is also the name of its package in conda-forge.
programs=(zsh fish tcsh direnv strace make cmake ninja ccache)

# FIND-TEST...: the repository's own files.
sources() { find . \( -name .git -o -path './build*' -o -path ./dist \) -prune -o -type f \( "$@" \) -print | sort; }

try_apt() { apt_install "$@" || say "apt cannot install here: $(missing_packages "$@" | xargs)"; }

# COMMAND...: runs it with a conda package cache of its own, which would take much disk if it were kept.
fetching() (
  mkdir -p "$CUDAENV_TEST_CACHE"
  downloads=$(mktemp -d "$CUDAENV_TEST_CACHE/downloads-XXXXXX")
  trap 'rm -rf "$downloads"' EXIT
  MAMBA_ROOT_PREFIX=$downloads CONDA_PKGS_DIRS=$downloads/pkgs CONDA_REGISTER_ENVS=false "$@"
  # micromamba lists every environment there, from where the developer's own cudaenv would register it.
  listing=$HOME/.conda/environments.txt
  if grep -qsF "$CUDAENV_TEST_CACHE/" "$listing"; then
    grep -vF "$CUDAENV_TEST_CACHE/" "$listing" >"$downloads/others" || :
    cat "$downloads/others" >"$listing"
  fi
)

# FILE: installs a list of Python tools.
get_python_tools() {
  if [[ ! -x $tools/bin/pip ]]; then
    # Not the python3 on PATH, which may be in a folder that tests/isolated hides.
    if /usr/bin/python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      /usr/bin/python3 -m venv "$tools"
    else
      fetching conda_environment "$tools" python=3.11 pip
    fi
  fi
  cmp -s "$1" "$tools/${1##*/}" && return
  say "installing the Python tools of $1"
  "$tools/bin/pip" install -q --no-cache-dir -r "$1"
  cp "$1" "$tools/"
}

get_toolchain() { fetching build_environment "$toolchain" doctest; }

# Gets from conda-forge the programs that the system lacks, and links them where a test's PATH starts.
get_missing_programs() {
  local name version links=$CUDAENV_TEST_BUILD/test-programs environment=$CUDAENV_TEST_CACHE/programs
  local -a packages=()
  rm -rf "$links"
  mkdir -p "$links"
  # The tests compile with nvcc 12.0, which accepts no later gcc than 12.
  version=$(/usr/bin/g++ -dumpversion 2>/dev/null) || version=0
  if ((${version%%.*} < 9 || ${version%%.*} > 12)); then
    get_toolchain
    for name in gcc g++ cc c++ readelf; do ln -s "$toolchain/bin/$(uname -m)-conda-linux-gnu-$name" "$links/$name"; done
    ln -s "$toolchain"/bin/{cmake,ctest,ninja} "$links/"
  fi
  for name in "${programs[@]}"; do
    [[ -x /usr/bin/$name || -x /bin/$name || -x $links/$name ]] && continue
    packages+=("$name")
    ln -s "$environment/bin/$name" "$links/"
    [[ $name != cmake ]] || ln -s "$environment/bin/ctest" "$links/"
  done
  [[ -e /usr/share/lmod/lmod/init/bash ]] || packages+=(lmod)
  ((${#packages[@]} == 0)) || fetching conda_environment "$environment" "${packages[@]}"
  PATH=$PATH:$links
}

# GROUP...: gets the programs and the toolkits of those groups of tests/support/materials.py.
get_test_needs() {
  try_apt "${build_packages[@]}" zsh fish tcsh direnv strace make ccache doctest-dev lmod man-db python3-venv
  get_python_tools tests/requirements.txt
  get_missing_programs
  if [[ " $* " == *' all '* ]]; then
    try_apt openmpi-bin sudo acl git xz-utils
    get_python_tools tests/requirements-all.txt
  fi
  fetching "$tools/bin/python" tests/support/materials.py "$@"
}

# FOLDER TARGETS [CMAKE-OPTION...]: builds with the system's compiler and libraries, or else conda-forge's.
build_in() {
  local -a options configure=(cmake -S . -B "$1" -G Ninja -DCUDAENV_TESTS=ON -DCUDAENV_WERROR=ON
    -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" "${@:3}")
  say "building in $1"
  if [[ -z $(missing_packages "${build_packages[@]}" doctest-dev) ]]; then
    "${configure[@]}" >/dev/null
  elif ! "${configure[@]}" >/dev/null 2>&1; then
    get_toolchain
    mapfile -t options < <(build_environment_options "$toolchain")
    rm -f "$1/CMakeCache.txt"
    "${configure[@]}" "${options[@]}" >/dev/null
  fi
  # shellcheck disable=SC2086  # A list of targets.
  cmake --build "$1" -j "$(build_jobs)" --target $2 | quiet_progress
}
