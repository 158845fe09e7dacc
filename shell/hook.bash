# shellcheck shell=bash
# cudaenv's hook for bash 4.2 and later. `cudaenv init` sets _cudaenv_bin before this.
# At a prompt it uses builtins only, and starts the program when its key or a watched file has changed.
# The program answers with code that switches the shell and refills the lists of what to watch.

_cudaenv_key='' _cudaenv_folder=none _cudaenv_pyenv='' _cudaenv_unsure=''
_cudaenv_watched=() _cudaenv_stamps=() _cudaenv_absent=()

# Adds `$1 PATH` to the caller's `test`. bash expands a variable faster than a path that is spelled out.
_cudaenv_add_operand() {
  printf -v "_cudaenv_path$((++operands))" %s "$2"
  test+=" $1 \$_cudaenv_path$operands"
}

# Finds the nearest pin, and defines _cudaenv_files_changed as one test: loops would double a prompt's cost.
_cudaenv_remember() {
  local name found file index=0 operands=0 test=''
  _cudaenv_folder=${PWD-} _cudaenv_found=''
  for name in ${_cudaenv_pyenv:+.python-version} .cuda-version; do
    found=${PWD-}/
    until [[ -e $found$name || -L $found$name ]]; do
      _cudaenv_add_operand '|| -e' "$found$name"
      [[ $found == /?* ]] || break
      found=${found%/*/}/
    done
    _cudaenv_pin=$found$name
    _cudaenv_found+=$_cudaenv_pin
  done
  for file in ${_cudaenv_absent[@]+"${_cudaenv_absent[@]}"}; do _cudaenv_add_operand '|| -e' "$file"; done
  for file in ${_cudaenv_watched[@]+"${_cudaenv_watched[@]}"}; do
    _cudaenv_add_operand '||' "$file"
    _cudaenv_add_operand -nt "${_cudaenv_stamps[index++]}"
    test+=" || \$_cudaenv_path$((operands - 1)) -ot \$_cudaenv_path$operands"
  done
  ((BASH_VERSINFO[0] < 5)) || _cudaenv_unsure=''
  eval "_cudaenv_files_changed() { [[ -n '$_cudaenv_unsure'$test ]]; }"
}

# Sets the caller's `key` to all that the selection depends on, beside the watched files.
_cudaenv_read_key() {
  key=''
  [[ -f $_cudaenv_pin && -r $_cudaenv_pin ]] && IFS='' read -r -d '' -n 4097 key <"$_cudaenv_pin"
  key+="$_cudaenv_found|${PATH-}|${CUDAENV_VERSION-}|${CUDAENV_LIBS-}|${CUDAENV_ROOT-}|${CUDAENV_SITE-}|\
${VIRTUAL_ENV-}|${CONDA_PREFIX-}|${PYENV_VERSION-}|${PYTHONPATH-}|${LOADEDMODULES-}|${LD_LIBRARY_PATH-}|${CUDA_HOME-}"
}

_cudaenv_settle() {
  local key
  _cudaenv_remember
  _cudaenv_read_key || :
  _cudaenv_key=$key
}

_cudaenv_call() {
  if [[ ! -x ${_cudaenv_bin-} ]]; then
    _cudaenv_unsure='' _cudaenv_watched=() _cudaenv_absent=()
    [[ ${_cudaenv_said-} == gone && $1 != -- ]] || printf 'cudaenv: %s is gone; open a new shell\n' "${_cudaenv_bin-}" >&2
    _cudaenv_said=gone
    return 127
  fi
  local code result=0 known=("saved=${_OLD_VIRTUAL_PATH-}" "memory=${_cudaenv_memory-}")
  if [[ $1 == -- ]]; then
    { code=$("$_cudaenv_bin" hook bash "${known[@]}" "previous=${_cudaenv_previous-}" "$@" 3>&1 >&4 4>&-) || result=$?; } 4>&1
  else
    code=$("$_cudaenv_bin" hook bash "${known[@]}" "said=${_cudaenv_said-}" "$@") || result=$?
  fi
  eval "$code"
  return "$result"
}

_cudaenv_prompt() {
  local last_status=$? key
  [[ ${PWD-} == "$_cudaenv_folder" ]] || _cudaenv_remember
  if _cudaenv_read_key && [[ $key != "$_cudaenv_key" ]] || _cudaenv_files_changed; then
    _cudaenv_call "first=${1-}" || :
    _cudaenv_settle
  fi
  return "$last_status"
}

unalias cudaenv 2>/dev/null || :
function cudaenv {
  local command=${1-}
  [[ $command != doctor || " $* " != *' --fix '* ]] || command=use
  case $command in
    use | shell)
      local result=0
      _cudaenv_call -- "$@" || result=$?
      if ((result == 0 || result == 3)) && [[ " $* " != *' --help '* && " $* " != *' -h '* ]]; then
        _cudaenv_settle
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
