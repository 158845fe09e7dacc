# shellcheck shell=bash
# cudaenv's hook for bash 4.2 and later. `cudaenv init` sets _cudaenv_bin before this.
# At a prompt it uses builtins only, and starts the program when its key or a watched file has changed.
# The program answers with code that switches the shell and refills the lists of what to watch.

_cudaenv_key='' _cudaenv_pyenv='' _cudaenv_unsure='' _cudaenv_watched=() _cudaenv_stamps=() _cudaenv_absent=()

# Sets the caller's `found` to the nearest file of that name, going up.
_cudaenv_find() {
  found=${PWD-}/
  until [[ -e $found$1 || -L $found$1 ]]; do
    [[ $found == /?* ]] || { found='' && return; }
    found=${found%/*/}/
  done
  found+=$1
}

# Sets the caller's `key` to all that the selection depends on, beside the watched files.
_cudaenv_read_key() {
  local found pin=''
  _cudaenv_find .cuda-version
  if [[ -f $found && -r $found ]]; then IFS='' read -r -d '' -n 4097 pin <"$found" || :; fi
  key="$found|$pin|${PATH-}|${CUDAENV_VERSION-}|${CUDAENV_LIBS-}|${CUDAENV_ROOT-}|${CUDAENV_SITE-}"
  key+="|${VIRTUAL_ENV-}|${CONDA_PREFIX-}|${PYENV_VERSION-}|${PYTHONPATH-}|${LOADEDMODULES-}"
  if [[ -n $_cudaenv_pyenv ]]; then
    _cudaenv_find .python-version
    key+=$found
  fi
}

_cudaenv_files_changed() {
  local file index=0
  [[ -n $_cudaenv_unsure && ${BASH_VERSINFO[0]} -lt 5 ]] && return
  for file in ${_cudaenv_watched[@]+"${_cudaenv_watched[@]}"}; do
    [[ $file -nt ${_cudaenv_stamps[index]} || $file -ot ${_cudaenv_stamps[index++]} ]] && return
  done
  for file in ${_cudaenv_absent[@]+"${_cudaenv_absent[@]}"}; do
    [[ -e $file ]] && return
  done
  return 1
}

_cudaenv_call() {
  if [[ ! -x ${_cudaenv_bin-} ]]; then
    _cudaenv_unsure='' _cudaenv_watched=() _cudaenv_absent=()
    [[ ${_cudaenv_said-} == gone && $1 != -- ]] || printf 'cudaenv: %s is gone; open a new shell\n' "${_cudaenv_bin-}" >&2
    _cudaenv_said=gone
    return 127
  fi
  local code result=0
  if [[ $1 == -- ]]; then
    { code=$("$_cudaenv_bin" hook bash "saved=${_OLD_VIRTUAL_PATH-}" "previous=${_cudaenv_previous-}" "$@" 3>&1 >&4 4>&-) || result=$?; } 4>&1
  else
    code=$("$_cudaenv_bin" hook bash "saved=${_OLD_VIRTUAL_PATH-}" "said=${_cudaenv_said-}" "$@") || result=$?
  fi
  eval "$code"
  return "$result"
}

_cudaenv_prompt() {
  local last_status=$? key
  _cudaenv_read_key
  if [[ $key != "$_cudaenv_key" ]] || _cudaenv_files_changed; then
    _cudaenv_call "first=${1-}" || :
    _cudaenv_read_key
    _cudaenv_key=$key
  fi
  return "$last_status"
}

unalias cudaenv 2>/dev/null || :
function cudaenv {
  case ${1-} in
    use | shell)
      local result=0 key
      _cudaenv_call -- "$@" || result=$?
      if ((result == 0 || result == 3)) && [[ " $* " != *' --help '* && " $* " != *' -h '* ]]; then
        _cudaenv_read_key
        _cudaenv_key=$key
      fi
      return "$result"
      ;;
    local | pin | global | default | install)
      "$_cudaenv_bin" "$@" && _cudaenv_prompt
      ;;
    *) "$_cudaenv_bin" "$@" ;;
  esac
}

# It goes last, to see what other hooks did. An exported value must stay harmless in a shell without us.
if [[ ${PROMPT_COMMAND[*]-} != *_cudaenv_prompt* ]]; then
  case $(declare -p PROMPT_COMMAND 2>/dev/null) in
    'declare -a'*)
      if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        PROMPT_COMMAND+=(_cudaenv_prompt)
      else
        PROMPT_COMMAND[0]+=$'\n_cudaenv_prompt'
      fi
      ;;
    'declare -x'*) printf -v PROMPT_COMMAND '%s\n%s' "${PROMPT_COMMAND[*]-}" "\${_cudaenv_key+_cudaenv_prompt}" ;;
    *) printf -v PROMPT_COMMAND '%s%s' "${PROMPT_COMMAND[*]:+${PROMPT_COMMAND[*]}$'\n'}" _cudaenv_prompt ;;
  esac
fi

: && _cudaenv_prompt 1
