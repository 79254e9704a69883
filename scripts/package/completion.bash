# Bash completion for track, which itself knows its commands and options.

_track() {
    local answer status=0 first=1
    COMPREPLY=()
    answer=$("${1/#\~\//$HOME/}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null) ||
        status=$?
    if [[ $status == 3 ]]; then # after "--" comes the program's own command line
        while [[ ${COMP_WORDS[first - 1]} != -- ]]; do ((first++)); done
        if declare -F _command_offset >/dev/null; then
            _command_offset "$first"
        elif ((first == COMP_CWORD)) && [[ $2 != */* ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$2")
        fi
    elif [[ -n $answer ]]; then
        mapfile -t COMPREPLY <<<"$answer"
        if [[ $answer == *= ]]; then compopt -o nospace 2>/dev/null || true; fi
    fi
}

complete -o default -F _track track
