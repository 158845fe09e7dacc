# shellcheck shell=bash
# The tests' cache, tools and build. Sourced from the repository's root, after scripts/packages.sh.
# shellcheck disable=SC2154  # That file sets build_packages and conda_compiler.

export CUDAENV_TEST_CACHE=${CUDAENV_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cudaenv-tests}
export CCACHE_DIR=$CUDAENV_TEST_CACHE/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 PYTHONDONTWRITEBYTECODE=1
tools=$CUDAENV_TEST_CACHE/tools

# The quick tier's programs, as PROGRAM:DEBIAN'S PACKAGE:CONDA-FORGE'S PACKAGE.
programs=(zsh:zsh:zsh fish:fish:fish tcsh:tcsh:tcsh direnv:direnv:direnv strace:strace:strace make:make:make
  cmake:cmake:cmake ninja:ninja-build:ninja ccache:ccache:ccache script:bsdutils:util-linux)

# FIND-TEST...: the repository's own files.
sources() { find . \( -name .git -o -path './build*' -o -path ./dist \) -prune -o -type f \( "$@" \) -print | sort; }

try_apt() { apt_install "$@" || say "going on without Debian's $(missing_packages "$@" | xargs)"; }

# COMMAND...: runs it with the cache's own conda packages, and deletes the archives that it has unpacked.
fetching() {
  local others packages=$CUDAENV_TEST_CACHE/mamba/pkgs listing=$HOME/.conda/environments.txt
  mkdir -p "$packages"
  touch "$packages/.started"
  MAMBA_ROOT_PREFIX=${packages%/*} CONDA_PKGS_DIRS=$packages CONDA_REGISTER_ENVS=false "$@"
  # micromamba lists every environment there, from where the developer's own cudaenv would register it.
  if grep -qsF "$CUDAENV_TEST_CACHE/" "$listing"; then
    others=$(grep -vF "$CUDAENV_TEST_CACHE/" "$listing") || :
    printf '%s' "${others:+$others$'\n'}" >"$listing"
  fi
  find "$packages" -type d -exec test -d {}/info \; -prune -o \
    \( -name '*.conda' -o -name '*.tar.bz2' \) -cnewer "$packages/.started" -print0 | xargs -0r rm -f
}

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

# Gets from conda-forge the programs that the system lacks, and links them where a test's PATH starts.
get_missing_programs() {
  local entry name version links=$CUDAENV_TEST_BUILD/test-programs environment=$CUDAENV_TEST_CACHE/programs
  local -a packages=()
  rm -rf "$links"
  mkdir -p "$links"
  for entry in "${programs[@]}"; do
    name=${entry%%:*}
    [[ -x /usr/bin/$name || -x /bin/$name ]] && continue
    packages+=("${entry##*:}")
    ln -s "$environment/bin/$name" "$links/"
  done
  [[ -e /usr/share/lmod/lmod/init/bash ]] || packages+=(lmod)
  # The tests compile with nvcc 12.0, which accepts no later gcc than 12.
  version=$(/usr/bin/g++ -dumpversion 2>/dev/null) || version=0
  if ((${version%%.*} < 9 || ${version%%.*} > 12)); then
    packages+=("${conda_compiler[@]}")
    for name in gcc g++ cc c++ readelf; do ln -s "$environment/bin/$(uname -m)-conda-linux-gnu-$name" "$links/"; done
  fi
  ((${#packages[@]} == 0)) || fetching conda_environment "$environment" "${packages[@]}"
  PATH=$PATH:$links
}

# GROUP...: gets the programs and the toolkits of those groups of tests/support/materials.py.
get_test_needs() {
  local -a debian=("${programs[@]#*:}")
  try_apt "${build_packages[@]}" "${debian[@]%:*}" doctest-dev lmod man-db python3-venv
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
  local environment=$CUDAENV_TEST_CACHE/build-environment
  local -a options configure=(cmake -S . -B "$1" -G Ninja -DCUDAENV_TESTS=ON -DCUDAENV_WERROR=ON
    -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" "${@:3}")
  say "building in $1"
  if [[ -z $(missing_packages "${build_packages[@]}" doctest-dev) ]]; then
    "${configure[@]}" >/dev/null
  elif ! "${configure[@]}" >/dev/null 2>&1; then
    fetching build_environment "$environment" doctest
    mapfile -t options < <(build_environment_options "$environment")
    rm -f "$1/CMakeCache.txt"
    "${configure[@]}" "${options[@]}" >/dev/null
  fi
  # shellcheck disable=SC2086  # A list of targets.
  cmake --build "$1" -j "$(build_jobs)" --target $2 | quiet_progress
}
