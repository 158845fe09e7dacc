# fish completion for cudaenv. The program knows the candidates.

function _cudaenv_complete
    set -l typed (commandline -opc)
    set -l word (commandline -ct)
    set -l candidates (cudaenv complete $typed[2..] "$word" 2>/dev/null)
    switch "$candidates[1]"
        case :files
            __fish_complete_path "$word"
        case :folders
            __fish_complete_directories "$word"
        case '*'
            string join \n -- $candidates
    end
end

complete -c cudaenv -e
complete -c cudaenv -f -a '(_cudaenv_complete)'
