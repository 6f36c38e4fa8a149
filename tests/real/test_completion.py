"""Tab, pressed in real shells."""

import subprocess
from pathlib import Path

import pytest

from tests.real.shells import Shell, configure, kind_of

_LOADED = {
    "bash": 'eval "$(hardwon completion bash)"',
    "zsh": 'eval "$(hardwon completion zsh)"',
    "fish": "hardwon completion fish | source",
}
# Where each shell looks for saved code, and what makes it look there.
_SAVED = {
    "zsh": (".zfunc/_hardwon", "fpath=(~/.zfunc $fpath); autoload -Uz compinit; compinit -D -u"),
    "fish": (".config/fish/completions/hardwon.fish", ""),
}
_COMPLETED = {
    "sear": "search",
    "note pub": "note publish",
    "search x --keyw": "search x --keyword",
    "chains --status rev": "chains --status reverted",
    "chains --status=rev": "chains --status=reverted",
    "-C . note add 'two words' --kind dec": "-C . note add two words --kind decision",
    "import test_c": "import test_cart.py",
    "import old": "import old sessions.jsonl",
    "-C serv": "-C services",
}


@pytest.mark.parametrize("case", ["bash", "old-bash", "zsh", "fish", "zsh saved", "fish saved"])
def test_tab_completes_and_opens_no_store(repo, case):
    name, _, is_saved = case.partition(" ")
    line = _LOADED[kind_of(name)]
    if is_saved:
        file, line = Path.home() / _SAVED[name][0], _SAVED[name][1]
        file.parent.mkdir(parents=True)
        file.write_bytes(subprocess.check_output(["hardwon", "completion", name]))
    configure(name, after=line, hooked=False)
    for file in ("old sessions.jsonl", "services/a", "server.py"):
        repo.write(file, "")
    with Shell(name, repo.path) as shell:
        for typed, completed in _COMPLETED.items():
            # Ctrl-A puts an echo before the completed line, which is then never run.
            printed = shell.type(f"hardwon {typed}\t\x01echo GOT ")
            assert printed.rpartition("GOT hardwon ")[2].partition("\n")[0].rstrip("/ ") == completed
    assert not (Path.home() / "hardwon").exists()
