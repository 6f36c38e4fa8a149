# Reports each command to Hardwon. The line in .zshrc has defined __hardwon, which runs the hook.
zmodload zsh/datetime
typeset -g __hardwon_line __hardwon_directory __hardwon_started
typeset -g __hardwon_session=${__hardwon_session:-$$.$EPOCHREALTIME}
typeset -gi __hardwon_number

__hardwon_before() {
  __hardwon_line=$1 __hardwon_directory=$PWD __hardwon_started=$EPOCHREALTIME
}

# zsh gives every prompt hook the command's statuses, so there is nothing to restore.
__hardwon_after() {
  local code=$? stages=("${pipestatus[@]}") ended=$EPOCHREALTIME terminal=
  emulate -L zsh
  local line=$__hardwon_line
  __hardwon_line=
  [[ -n $line && $line != ' '* ]] || return 0
  [[ -t 0 ]] && terminal=1
  (( ++__hardwon_number ))
  # The writer must outlive the terminal from its first instant. The option and the trap end with this function.
  setopt posix_traps
  trap '' HUP INT
  # A substitution is one fork that nothing waits for, and is neither a job nor $!.
  : <(
    exec </dev/null >/dev/null 2>&1
    # printf is built in, so no process has these arguments.
    builtin printf '%s\0' shell=zsh "session=$__hardwon_session" "number=$__hardwon_number" "terminal=$terminal" \
      "directory=$__hardwon_directory" "started=$__hardwon_started" "ended=$ended" \
      "status=$code" "stages=${(j: :)stages}" "command=$line" | __hardwon
  )
  return 0
}

() {
  emulate -L zsh
  typeset -ga preexec_functions precmd_functions
  preexec_functions=(${preexec_functions:#__hardwon_before} __hardwon_before)
  # First, so that other hooks add nothing to the duration.
  precmd_functions=(__hardwon_after ${precmd_functions:#__hardwon_after})
}
