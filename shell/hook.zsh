# cudaenv's hook for zsh. It works as hook.bash does, and also runs on a change of folder.

typeset -g _cudaenv_key='' _cudaenv_pyenv=''
typeset -ga _cudaenv_watched _cudaenv_stamps _cudaenv_absent

function _cudaenv_find {
  found=$PWD/
  until [[ -e $found$1 || -L $found$1 ]]; do
    [[ $found == /?* ]] || { found='' && return }
    found=${found%/*/}/
  done
  found+=$1
}

function _cudaenv_read_key {
  local found pin=''
  _cudaenv_find .cuda-version
  [[ -f $found && -r $found ]] && IFS='' read -r -u 0 -k 4097 pin <$found
  key="$found|$pin|$PATH|$CUDAENV_VERSION|$CUDAENV_LIBS|$CUDAENV_ROOT|$CUDAENV_SITE"
  key+="|$VIRTUAL_ENV|$CONDA_PREFIX|$PYENV_VERSION|$PYTHONPATH|$LOADEDMODULES|$LD_LIBRARY_PATH|$CUDA_HOME"
  if [[ -n $_cudaenv_pyenv ]]; then
    _cudaenv_find .python-version
    key+=$found
  fi
}

function _cudaenv_files_changed {
  local file stamp
  for file stamp in ${_cudaenv_watched:^_cudaenv_stamps}; do
    [[ $file -nt $stamp || $file -ot $stamp || ! -e $file || ! -e $stamp ]] && return
  done
  for file in $_cudaenv_absent; do
    [[ -e $file ]] && return
  done
  return 1
}

function _cudaenv_call {
  if [[ ! -x $_cudaenv_bin ]]; then
    _cudaenv_watched=() _cudaenv_absent=()
    [[ $_cudaenv_said == gone && $1 != -- ]] || print -ru2 -- "cudaenv: $_cudaenv_bin is gone; open a new shell"
    typeset -g _cudaenv_said=gone
    return 127
  fi
  setopt local_options no_multios
  local code result=0
  if [[ $1 == -- ]]; then
    { code=$("$_cudaenv_bin" hook zsh "saved=$_OLD_VIRTUAL_PATH" "memory=$_cudaenv_memory" "previous=$_cudaenv_previous" "$@" 3>&1 >&4 4>&-) || result=$? } 4>&1
  else
    code=$("$_cudaenv_bin" hook zsh "saved=$_OLD_VIRTUAL_PATH" "memory=$_cudaenv_memory" "said=$_cudaenv_said" "$@") || result=$?
  fi
  eval "$code"
  return $result
}

# zsh keeps the user's status around hooks by itself, and stops calling them at one that fails.
function _cudaenv_prompt {
  emulate -L zsh
  local key
  _cudaenv_read_key
  if [[ $key != "$_cudaenv_key" ]] || _cudaenv_files_changed; then
    _cudaenv_call "first=$1"
    _cudaenv_read_key
    _cudaenv_key=$key
  fi
  return 0
}

function cudaenv {
  local command=${1-}
  [[ $command != doctor || " $* " != *' --fix '* ]] || command=use
  case $command in
    use | shell)
      emulate -L zsh
      local result=0 key
      _cudaenv_call -- "$@" || result=$?
      if ((result == 0 || result == 3)) && [[ " $* " != *' --help '* && " $* " != *' -h '* ]]; then
        _cudaenv_read_key
        _cudaenv_key=$key
      fi
      return $result
      ;;
    local | pin | global | default | install) "$_cudaenv_bin" "$@" && _cudaenv_prompt ;;
    *) "$_cudaenv_bin" "$@" ;;
  esac
}

() {
  emulate -L zsh
  typeset -ga precmd_functions chpwd_functions
  precmd_functions=(${precmd_functions:#_cudaenv_prompt} _cudaenv_prompt)
  chpwd_functions=(${chpwd_functions:#_cudaenv_prompt} _cudaenv_prompt)
}
_cudaenv_prompt 1
