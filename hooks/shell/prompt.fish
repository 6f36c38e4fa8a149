# Reports each command to Hardwon. The line in config.fish has set $__hardwon, the command that runs the hook.
set -q __hardwon_session; or set -g __hardwon_session $fish_pid.(random 0 999999999999)

function __hardwon_before --on-event fish_preexec
    set -g __hardwon_directory $PWD
    set -g __hardwon_private "$fish_private_mode"
end

# fish restores the command's statuses after each handler.
function __hardwon_after --on-event fish_postexec
    set -l codes $status $pipestatus
    test -n "$__hardwon_directory" -a -z "$__hardwon_private$fish_private_mode"; or return
    string match -q -- ' *' "$argv[1]"; and return
    set -l terminal
    test -t 0; and set terminal 1
    # printf is built in, so no process has these arguments. sh leaves the writer behind at once: as a job
    # of fish's it would take $last_pid, and die with the terminal.
    builtin printf '%s\0' shell=fish session=$__hardwon_session "terminal=$terminal" \
        directory=$__hardwon_directory duration=$CMD_DURATION status=$codes[1] "stages=$codes[2..-1]" \
        "command=$argv[1]" 2>/dev/null |
        /bin/sh -c 'trap "" HUP INT; exec 3<&0; "$@" <&3 &' sh $__hardwon >/dev/null 2>&1
end
