# shellcheck shell=bash
# bash completion for cudaenv. The program knows the candidates.

_cudaenv_complete() {
  local line=${COMP_LINE:0:COMP_POINT} candidate word
  local -a typed
  # COMP_WORDS would split `cudnn=8.9` in three.
  IFS=$' \t' read -r -a typed <<<"$line"
  [[ $line == *[[:space:]] ]] && typed+=('')
  word=${typed[${#typed[@]} - 1]}
  COMPREPLY=()
  while IFS='' read -r candidate; do
    case $candidate in
      :files) compopt -o default ;;
      :folders) compopt -o dirnames ;;
      *) if [[ $word == *=* && ${COMP_WORDBREAKS-} == *=* ]]; then COMPREPLY+=("${candidate#*=}"); else COMPREPLY+=("$candidate"); fi ;;
    esac
  done < <(cudaenv complete "${typed[@]:1}" 2>/dev/null)
}
complete -F _cudaenv_complete cudaenv
