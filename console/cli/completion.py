"""`hardwon completion`: the code that a shell runs on Tab, and the answers that this code asks for.

A person may save the code in a file, so the exchange is ours and stays as it is; click's own changes between its
versions. Each line of an answer is a word, with a description after a tab, or the only line is `:file` or `:dir`.
"""

from collections.abc import Iterator

import click
from click.shell_completion import ShellComplete

from hardwon.console.cli import options
from hardwon.console.cli.json_output import print_json

_SCRIPTS = {
    # It has nothing that macOS's bash 3.2 lacks. There, `-o default` alone offers the files.
    "bash": r"""_hardwon() {
    local line word=${COMP_WORDS[COMP_CWORD]}
    [[ $word == = ]] && word=
    COMPREPLY=()
    compopt +o default 2>/dev/null
    while IFS= read -r line; do
        case $line in
            :file) compopt -o default 2>/dev/null ;;
            :dir) compopt -o dirnames 2>/dev/null ;;
            *) COMPREPLY[${#COMPREPLY[@]}]=${line%%$'\t'*} ;;
        esac
    done < <(hardwon completion bash -- "${COMP_WORDS[@]:0:COMP_CWORD}" "$word" 2>/dev/null)
    return 0
}
complete -o default -F _hardwon hardwon""",
    "zsh": r"""#compdef hardwon
_hardwon() {
    local -a found
    found=(${(f)"$(hardwon completion zsh -- "${(@Q)words[1,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
    [[ $PREFIX == --*=* ]] && compset -P 1 '*='
    case $found[1] in
        :file) _files ;;
        :dir) _files -/ ;;
        *) found=("${(@)found/$'\t'/:}"); _describe hardwon found ;;
    esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _hardwon
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -D -i }
    compdef _hardwon hardwon
fi""",
    "fish": r"""function __hardwon_complete
    set -l word (commandline -ct)
    set -l flag (string match -r -- '^--[^=]*=' "$word")
    set -l value (string replace -r -- '^--[^=]*=' '' "$word")
    for line in (hardwon completion fish -- (commandline -opc) "$word" 2>/dev/null)
        switch $line
            case :file
                set line (__fish_complete_path "$value")
            case :dir
                set line (__fish_complete_directories "$value" '')
        end
        string join \n -- "$flag"$line
    end
end
complete --erase --command hardwon
complete --command hardwon --no-files --arguments '(__hardwon_complete)'""",
}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
@click.argument("words", metavar="", nargs=-1)
@options.as_json
@click.pass_context
def completion_command(ctx: click.Context, shell: str, words: tuple[str, ...], as_json: bool) -> None:
    """Print the code with which a shell completes commands and flags. Load it from your start-up file.

    \b
    Example:
      eval "$(hardwon completion bash)"
      eval "$(hardwon completion zsh)"
      hardwon completion fish > ~/.config/fish/completions/hardwon.fish
    """
    text = "\n".join(_answers(ctx.find_root(), list(words[1:-1]), words[-1])) if words else _SCRIPTS[shell]
    if as_json:
        print_json({"text": text})
    elif text:
        click.echo(text)


def _answers(root: click.Context, before: list[str], word: str) -> Iterator[str]:
    # bash splits `--kind=todo` into three words.
    before = [earlier for earlier in before if earlier != "="]
    has_only_directories = before[::2] == ["-C"] * (len(before) // 2)
    is_command_name = has_only_directories and not word.startswith("-")
    if is_command_name and isinstance(root.command, click.Group):
        # Describing them would load every command.
        yield from (name for name in root.command.list_commands(root) if name.startswith(word))
        return
    for item in ShellComplete(root.command, {}, "hardwon", "").get_completions(before, word):
        first_sentence = (item.help or "").partition(". ")[0].partition("\n")[0]
        description = first_sentence.replace("...", "…").removesuffix(".")
        yield f"{item.value}\t{description}".rstrip() if item.type == "plain" else f":{item.type}"
