#compdef cudaenv
# zsh completion for cudaenv. The program knows the candidates.

function _cudaenv_complete {
  local -a candidates
  candidates=(${(f)"$(cudaenv complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  case ${candidates[1]-} in
    :files) _files ;;
    :folders) _files -/ ;;
    *) compadd -a candidates ;;
  esac
}

if [[ ${funcstack[1]-} == _cudaenv ]]; then
  _cudaenv_complete "$@"
elif whence compdef >/dev/null; then
  compdef _cudaenv_complete cudaenv
fi
