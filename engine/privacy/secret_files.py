"""Files that exist to hold credentials, and what a command line does with them."""

import os
from collections.abc import Iterator

from hardwon.engine.git.place import read_file
from hardwon.engine.privacy.mentions import words_of
from hardwon.engine.privacy.secrets import redact
from hardwon.engine.shell.parse import Command, Pipeline, TooTangledError, parse_line
from hardwon.engine.shell.roles import CHECKS, program_name, role_of, unwrap

_NAMES = frozenset(
    ".envrc .flaskenv .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dockercfg .my.cnf .s3cfg .boto "
    "credentials credentials.json .credentials.json credentials.toml secrets.json secrets.yaml secrets.yml "
    "secrets.toml .secrets kubeconfig .dev.vars id_rsa id_dsa id_ecdsa id_ed25519 .vault-token .token token.txt "
    "password.txt passwords.txt secret.txt secrets.txt api_key.txt apikey.txt".split()
)
_BEGINNINGS = (".env.", ".env-", ".env_", ".vault_pass", ".vault-pass", "vault_pass.txt")
_ENDINGS = tuple(
    ".env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .tfvars .tfvars.json .tfstate .tfstate.backup .secret".split()
)
_TEMPLATE_ENDINGS = ("example", "sample", "template", ".dist", ".pub")
_EXPRESSIONS = ("process.env", "import.meta.env", ".key")

_LOADERS = frozenset("source . export env eval dotenv dotenvx env-cmd direnv".split())
# These name a file without showing what is in it.
_HANDLERS = frozenset("cp mv rm ln ls chmod chown touch stat test [ wc scp ssh-add curl wget echo printf".split())
# These show a file that a flag names, as in `openssl rsa -in key.pem`.
_KEY_TOOLS = frozenset("openssl ssh-keygen keytool gpg".split())
_RUN_LINES = frozenset("bash sh zsh dash ssh docker podman kubectl su".split())
_IN_PLACE_EDITORS = frozenset("tee sed gsed perl yq".split())
_MAX_NESTING = 3

_MIN_VALUE = 6
_MAX_VALUES = 200
_ORDINARY_VALUES = ("127.0.0.1", "0.0.0.0")


def holds_secrets(path: str) -> bool:
    """Whether a file exists to hold credentials, so that none of its content may be stored."""
    path = "/" + path.lower()
    folder, _, name = path.rpartition("/")
    if name.endswith(_TEMPLATE_ENDINGS) or name in _EXPRESSIONS:
        return False
    if "/.ssh/" in path or path.endswith((".kube/config", ".docker/config.json")):
        return True
    # Docker and Kubernetes mount one bare file for each secret. A package called `secrets` holds code.
    if folder.endswith(("/secrets", "/.secrets")) and os.path.splitext(name)[1] in ("", ".txt"):
        return bool(name)
    return name in _NAMES or name.startswith(_BEGINNINGS) or name.endswith(_ENDINGS)


def introduces_secret_file(line: str) -> bool:
    """Whether a line of output names such a file before quoting it, as `grep -r`, a diff and a shell's error do."""
    if line.startswith(("diff --git ", "+++ ", "==> ", " --> ", "  --> ")):
        return _names_secret_file(line[:1000])
    source, colon, rest = line[:300].partition(":")
    if source in ("bash", "sh", "zsh", "-bash"):
        source, colon, rest = rest.lstrip().partition(":")
    if not colon or " " in source or not holds_secrets(source):
        return False
    is_message = rest[:1] == " " and rest[1:2].isalpha() and "=" not in rest and not rest.startswith(" line ")
    return not is_message


class SecretFileUse:
    """What one command line does with files of secrets. Only loading one leaves its text and output as they are."""

    def __init__(self, line: str) -> None:
        self.files = [word for word in dict.fromkeys(words_of(line)) if holds_secrets(word)]
        self._prints = False
        # Whether the line itself may spell out what goes into one.
        self.writes = False
        self._loads = self._shows_variables = False
        if self.files:
            self._read_line(line, 0)

    def may_print_from(self, directory: str) -> bool:
        """Whether the output may show what such a file holds, beyond the `values` that can be masked."""
        is_shown = self._loads and self._shows_variables
        return self._prints or (is_shown and not all(self._texts(directory)))

    def values(self, directory: str) -> list[str]:
        """Return what the files hold now, longest first. A program that loaded one may print any of it."""
        lines = (line for text in self._texts(directory) for line in text.splitlines()[:_MAX_VALUES])
        return sorted(
            {value for line in lines if _is_distinctive(value := _value_of(line), line)}, key=len, reverse=True
        )

    def _texts(self, directory: str) -> list[str]:
        return [read_file(os.path.join(directory, os.path.expanduser(name))) or "" for name in self.files[:10]]

    def _read_line(self, line: str, depth: int) -> None:
        try:
            if depth > _MAX_NESTING:
                raise TooTangledError
            commands = list(_commands(parse_line(line)))
        except TooTangledError:
            self._prints = True
            self.writes |= ">" in line.replace("2>&1", "") or not _IN_PLACE_EDITORS.isdisjoint(line.split())
            return
        for command in commands:
            self._read_command(command, depth)

    def _read_command(self, command: Command, depth: int) -> None:
        self.writes |= any(map(holds_secrets, command.outputs))
        words = unwrap(command.words)
        if not words:
            return
        program, role = program_name(words[0]), role_of(words)
        self._shows_variables |= _shows_variables(program, words[1:])
        if program in _RUN_LINES and " " in words[-1]:
            self._read_line(words[-1], depth + 1)
            words = words[:-1]
        # A heredoc is code only for an interpreter. Anywhere else, a name in it is just a word.
        inputs = [text for text in command.inputs if role == "script" or text.lstrip("0").startswith("<")]
        names = _quotes_secret_file if role == "script" else _names_secret_file
        operands = [word for word in _operands(program, words[1:]) + inputs if names(word)]
        if program in _LOADERS or command.words[0] == "env" or role in CHECKS:
            self._loads |= any(map(_names_secret_file, command.words))
        elif not operands or role == "vcs":
            self._loads |= any(map(_names_secret_file, command.words)) and program not in _HANDLERS
        elif program in _IN_PLACE_EDITORS and (role == "change" or program == "tee"):
            self.writes = True
            self._prints |= program == "tee"
        elif role == "script":
            self._prints = True
            self.writes |= any(verb in "".join(operands).lower() for verb in ("write", "append", "set_key"))
        elif program not in _HANDLERS or any("$(" in word or "`" in word for word in operands):
            self._prints |= "[withheld]" not in words


def _commands(pipelines: list[Pipeline]) -> Iterator[Command]:
    for pipeline in pipelines:
        for command in pipeline.commands:
            yield command
            yield from _commands(command.group or [])


def _operands(program: str, arguments: list[str]) -> list[str]:
    """Return the arguments that may be files to show: not a flag's value, as in `--env-file .env`."""
    plain = [word for word in arguments if not word.startswith("-")]
    if program in ("jq", "yq"):
        return [word for word in plain if not _is_query(word, is_first=word is plain[0])]
    if program in _KEY_TOOLS or role_of([program, *arguments]) in ("probe", "script", "change"):
        return [word for word in plain if "--env-file" not in _before(word, arguments)]
    return [word for word in plain if not _before(word, arguments).startswith("-")]


def _before(word: str, arguments: list[str]) -> str:
    at = arguments.index(word)
    return arguments[at - 1] if at else ""


def _is_query(word: str, *, is_first: bool) -> bool:
    """In `jq .items.key out.json`, the first operand only looks like a key file."""
    return is_first and word.startswith(".") and not word.startswith(("./", "../"))


def _names_secret_file(text: str) -> bool:
    return any(map(holds_secrets, words_of(text)))


def _quotes_secret_file(code: str) -> bool:
    """In code, `row.key` is an attribute. Only a string can name a file."""
    strings = code.replace('"', "'").split("'")[1:]
    return any(holds_secrets(text) for text in (code, *strings) if len(words_of(text)) == 1)


def _is_distinctive(value: str, line: str) -> bool:
    """A setting such as `APP=billing` is a word that any message may have."""
    is_word = value.replace("_", "").replace("-", "").isalpha() and value.islower() and "=" in line
    return len(value) >= _MIN_VALUE and value not in _ORDINARY_VALUES and not (is_word and redact(line) == line)


def _shows_variables(program: str, arguments: list[str]) -> bool:
    if program in ("echo", "printf"):
        return "$" in " ".join(arguments).replace("$?", "")
    if program in ("set", "bash", "sh", "zsh") and any(word[:1] == "-" and "x" in word[:5] for word in arguments[:2]):
        return True
    is_listing = program in ("env", "set", "export", "declare") and arguments in ([], ["-p"], ["-x"])
    return is_listing or program == "printenv"


def _value_of(line: str) -> str:
    line = line.strip()
    if line.startswith("#"):
        return ""
    signs = [at for sign in ("=", ": ") if 0 < (at := line.find(sign)) < len(line.rstrip("=")) - 1]
    if not signs and line.endswith(":"):
        return ""
    value = line[min(signs) + 1 :] if signs else line
    return value.partition(" #")[0].strip().rstrip(",").strip("\"'")
