# cudaenv's hook for fish. It works as hook.bash does, and also runs on a change of folder.

set -g _cudaenv_key
set -g _cudaenv_pyenv
set -g _cudaenv_test

# What to look at is worked out once, as the arguments of one `test`.
function _cudaenv_remember
    set -g _cudaenv_test -z x
    set -g _cudaenv_pin
    set -g _cudaenv_text
    set -l names .cuda-version
    test -n "$_cudaenv_pyenv"; and set -a names .python-version
    for name in $names
        set -l folder $PWD
        while not test -e "$folder/$name" -o -L "$folder/$name"
            set -a _cudaenv_test -o -e "$folder/$name"
            string match -qr '^/.' -- $folder; or break
            set folder (string replace -r '/[^/]*\z' '' -- $folder | string collect)
        end
        set -a _cudaenv_pin "$folder/$name"
    end
    for file in $_cudaenv_absent
        set -a _cudaenv_test -o -e $file
    end
    set -l index 1
    for file in $_cudaenv_watched
        set -a _cudaenv_test -o $file -nt $_cudaenv_stamps[$index] -o $file -ot $_cudaenv_stamps[$index]
        set index (math $index + 1)
    end
    # An old fish cannot compare times, so there the program runs at every prompt.
    test / -ef / 2>/dev/null; or set -g _cudaenv_test -n x
end

function _cudaenv_read_key
    test -f "$_cudaenv_pin[1]" -a -r "$_cudaenv_pin[1]"; and read -g -z -n 4097 _cudaenv_text <$_cudaenv_pin[1]
    set -g _cudaenv_now "$_cudaenv_pin|$_cudaenv_text|$PATH|$CUDAENV_VERSION|$CUDAENV_LIBS|$CUDAENV_ROOT|$CUDAENV_SITE|$VIRTUAL_ENV|$CONDA_PREFIX|$PYENV_VERSION|$PYTHONPATH|$LOADEDMODULES|$LD_LIBRARY_PATH|$CUDA_HOME"
end

function _cudaenv_settle
    _cudaenv_remember
    _cudaenv_read_key
    set -g _cudaenv_key $_cudaenv_now
end

function _cudaenv_is_gone
    test -x "$_cudaenv_bin"; and return 1
    set -g _cudaenv_watched
    set -g _cudaenv_absent
    test "$_cudaenv_said" = gone -a -z "$argv"; or echo "cudaenv: $_cudaenv_bin is gone; open a new shell" >&2
    set -g _cudaenv_said gone
    return 0
end

# Before a command too, since the hook of another tool may come after this one at the prompt.
function _cudaenv_prompt --on-event fish_prompt --on-event fish_preexec
    _cudaenv_read_key
    if test "$_cudaenv_now" != "$_cudaenv_key" -o $_cudaenv_test
        _cudaenv_is_gone; or $_cudaenv_bin hook fish "memory=$_cudaenv_memory" "said=$_cudaenv_said" "first=$_cudaenv_first" | source
        _cudaenv_settle
    end
end

function _cudaenv_moved --on-variable PWD
    _cudaenv_remember
    status is-command-substitution; or _cudaenv_prompt
end

function cudaenv
    set -l name "$argv[1]"
    test "$name" = doctor; and contains -- --fix $argv; and set name use
    switch "$name"
        case use shell
            _cudaenv_is_gone typed; and return 127
            $_cudaenv_bin hook fish "memory=$_cudaenv_memory" "previous=$_cudaenv_previous" -- $argv 3>| source
            set -l result $pipestatus[1]
            if contains $result 0 3; and not contains -- --help $argv; and not contains -- -h $argv
                _cudaenv_settle
            end
            return $result
        case local pin global default install
            $_cudaenv_bin $argv; or return
            _cudaenv_prompt
            return 0
        case '*'
            $_cudaenv_bin $argv
    end
end

set -g _cudaenv_first 1
_cudaenv_remember
_cudaenv_prompt
set -g _cudaenv_first
