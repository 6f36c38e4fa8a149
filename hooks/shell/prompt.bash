# Reports each command to Hardwon. The line in .bashrc has defined __hardwon, which runs the hook.
# It sets no DEBUG trap and leaves the history's settings alone; engine/shell/history/bash_entries.py has the rest.
: "${__hardwon_session:=$$.$RANDOM$RANDOM}"
# Where an expansion is wanted only for what it assigns, it is tucked into this one.
__hardwon_null=/dev/null
__hardwon_count='\#'

# Runs in the background of a subshell, which keeps it out of the jobs and of $!. It reads its callers' variables.
__hardwon_send() {
  {
    # printf is built in, so no process has these arguments.
    builtin printf '%s\0' shell=bash "session=$__hardwon_session" "terminal=$terminal" "$@" \
      "added=$added" "ended=$ended" "status=$code" "stages=${stages[*]}"
    __hardwon_entries
  } | __hardwon
}

__hardwon_entries() {
  local HISTTIMEFORMAT='<%s>'
  builtin printf '%s\0' "entry=$(builtin history 1)"
  [[ -n $added ]] && return
  builtin printf '%s\0' "witness=${__hardwon_witness-}" "aliases=$(builtin alias -p)"
  if ((behind > 0)); then
    local all=$(builtin history $((behind + 1))) rest=$(builtin history "$behind")
    builtin printf '%s\0' "earlier=${all%?"$rest"}"
  fi
}

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
  # Each element of PROMPT_COMMAND gets the command's statuses afresh. Ours is only expansions and a
  # subshell, which fire no DEBUG trap, so bash-preexec and its like never take it for the person's.
  __hardwon_step='__hardwon_was = __hardwon_number, __hardwon_listed = __hardwon_next, __hardwon_next = HISTCMD'
  : "${__hardwon_number:=-1}" "${__hardwon_next:=0}"

  __hardwon_report() {
    local code=$? stages=("${PIPESTATUS[@]}") IFS=' ' ended=${EPOCHREALTIME-}
    local terminal= started= added= next=$__hardwon_next
    set +eux
    ((__hardwon_was >= 0 && __hardwon_number > __hardwon_was)) || return 0
    if ((__hardwon_began == __hardwon_number)); then
      started=${__hardwon_started%??????}.${__hardwon_started: -6} next=$__hardwon_then
    fi
    # Another prompt hook may have read in the lines of other shells.
    local behind=$((__hardwon_next - next))
    ((!behind && next - __hardwon_listed == __hardwon_number - __hardwon_was)) && added=1
    [[ -t 0 ]] && terminal=1
    trap '' HUP INT
    __hardwon_send "number=$__hardwon_number" "directory=${__hardwon_directories[__hardwon_was]}" "started=$started" \
      </dev/null >/dev/null 2>&1 &
  }

  __hardwon_install() {
    local note='${__hardwon_null:(__hardwon_step, __hardwon_number = ${__hardwon_count@P}, 0)}'
    local place='${__hardwon_null%"${__hardwon_directories[__hardwon_number]:=${PWD-}}."}'
    local witness='${__hardwon_null%"${__hardwon_witness:=$BASH_COMMAND}."}'
    local start='__hardwon_began = ${__hardwon_count@P} + 1, __hardwon_then = HISTCMD'
    start='${__hardwon_null:+${__hardwon_null:0:('$start', __hardwon_started = ${EPOCHREALTIME//[^0-9]/}+0, 0)}}'
    if [[ ${PROMPT_COMMAND[*]-} != *__hardwon_report* ]]; then
      # Never the first element, which other programs treat as the whole.
      PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]-}
      PROMPT_COMMAND+=("{ ( { __hardwon_report; } 2>\"$witness\" ); } >\"$note\" 2>\"$place\"")
    fi
    if shopt -q promptvars && [[ ${PS0-} != *__hardwon_began* ]]; then
      PS0=${PS0-}$start
    fi
  }
else
  # Here only the first command of PROMPT_COMMAND sees the status, so this one passes it on.
  __hardwon_first=$'{\n__hardwon_report\n} 2>"${__hardwon_null%"${__hardwon_witness:=$BASH_COMMAND}."}"'

  __hardwon_report() {
    local code=$? stages=("${PIPESTATUS[@]}") IFS=' ' ended=${EPOCHREALTIME-} terminal= count=
    [[ -t 0 ]] && terminal=1
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && count=${__hardwon_count@P}
    __hardwon_number=$((${__hardwon_number-0} + 1))
    # One subshell both notes the last entry and leaves the writer behind.
    __hardwon_entry=$(
      HISTTIMEFORMAT='<%s>'
      builtin history 1
      trap '' HUP INT
      __hardwon_compare </dev/null >/dev/null 2>&1 &
    ) || :
    __hardwon_counted=$count __hardwon_directory=${PWD-} __hardwon_witness=
    __hardwon_install
    return $code
  }

  __hardwon_compare() {
    local added= behind=0
    set +eux
    [[ $(builtin history 1) != "$__hardwon_entry" ]] && added=1
    if [[ -n $count ]]; then
      [[ $count != "$__hardwon_counted" ]] || return
    elif [[ -z $added ]]; then
      # After an empty line, bash 3 has a prompt hook's last command for a witness, which matches no entry.
      [[ $BASH_VERSION == 3.* && $__hardwon_witness != 'return $code' ]] || return
    fi
    # The last entry may then be another shell's.
    [[ $PROMPT_COMMAND == *'history -'[nr]* ]] && added=
    [[ -n $__hardwon_directory ]] && __hardwon_send "number=$__hardwon_number" "directory=$__hardwon_directory"
  }

  __hardwon_install() {
    local others=${PROMPT_COMMAND-}
    [[ $others == "$__hardwon_first"* ]] && return
    if [[ $others == *"$__hardwon_first"$'\n'* ]]; then
      others=${others%%"$__hardwon_first"*}${others#*"$__hardwon_first"$'\n'}
    elif [[ $others == *"$__hardwon_first"* ]]; then
      others=${others%%"$__hardwon_first"*}:${others#*"$__hardwon_first"}
    fi
    PROMPT_COMMAND=$__hardwon_first${others:+$'\n'}$others
    # A shell started from this one may not have these functions.
    export -n PROMPT_COMMAND
  }
fi

__hardwon_install
