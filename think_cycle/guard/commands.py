"""Whether a shell line runs a guarded command. The hook's fast path uses it, so it imports no library."""

from think_cycle.guard.shell import split_line

# What only a person may run, whatever the policy.
USERS_OWN = ["think-cycle trust", "think-cycle waive"]

_DEEPEST = 5
_MOST_WRAPPER_WORDS = 24
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "pwsh", "powershell", "cmd"}
# An argument of these may be a whole shell line.
_RUN_TEXT = _SHELLS | {"eval", "ssh", "su", "watch", "script", "flock", "nix-shell", "iex", "invoke-expression"}
_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do"}
# These run a command that starts somewhere among their arguments.
_WRAPPERS = _RUN_TEXT | {
    *("env", "sudo", "doas", "time", "timeout", "nohup", "nice", "ionice", "setsid", "stdbuf", "caffeinate"),
    *("command", "builtin", "exec", "source", ".", "xargs", "parallel", "wsl", "dotenv", "cross-env"),
    *("python", "py", "node", "ruby", "php", "perl", "npx", "bunx", "pnpx", "uvx", "pnpm", "yarn"),
}
# These do so after one of the verbs.
_MANAGERS = {
    *("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "rye", "pixi", "conda", "mamba", "micromamba", "npm", "bun"),
    *("bundle", "mise", "asdf", "direnv", "docker", "docker-compose", "podman", "kubectl", "heroku", "railway"),
    *("doppler", "op", "aws-vault", "dotenvx", "find"),
}
_VERBS = {"run", "exec", "x", "-exec", "-execdir"}


def matching(patterns: list[str], line: str) -> list[str]:
    """The patterns that match the line or any command in it. One also matches with more arguments after it."""
    spellings = {" ".join(line.split()), *_spellings(line, "\\", 0)}
    if "\\" in line:
        spellings.update(_spellings(line, "`", 0))  # as PowerShell reads it
    return [
        pattern
        for pattern in patterns
        if any(_fits(form, spelling) for form in _forms(pattern) for spelling in spellings)
    ]


def _spellings(line: str, escape: str, depth: int) -> set[str]:
    found: set[str] = set()
    scripts: list[str] = []
    commands = split_line(line, escape)
    for command in commands:
        found.add(" ".join(command.words))
        for words in _unwrapped(command.words):
            program, arguments = _program(words[0]), words[1:]
            found.add(" ".join(words))
            found.update(" ".join([program, *rest]) for rest in _past_options(arguments))
            if program in _RUN_TEXT:
                scripts += [word for word in arguments if len(word.split()) > 1] + command.fed
            if program in _SHELLS and all(word.startswith("-") for word in arguments):
                # It runs what is piped into it.
                scripts += [text for other in commands for text in (" ".join(other.words[1:]), *other.fed)]
    for script in set(scripts) if depth < _DEEPEST else ():
        found |= _spellings(script, escape, depth + 1)
    return found


def _unwrapped(words: list[str]) -> list[list[str]]:
    """The command itself and, if it runs another, each place where that could start."""
    start = 0
    while start < len(words) and (words[start] in _KEYWORDS or _is_assignment(words[start])):
        start += 1
    if not (words := words[start:]):
        return []
    program = _program(words[0])
    only_looks_up = program == "command" and words[1:2] in (["-v"], ["-V"])
    if (program in _WRAPPERS and not only_looks_up) or (program in _MANAGERS and _VERBS.intersection(words)):
        return [words[place:] for place in range(min(len(words), _MOST_WRAPPER_WORDS))]
    return [words]


def _past_options(arguments: list[str]) -> list[list[str]]:
    """So that "git push" also finds "git -C repo push"."""
    found = [arguments]
    for place, word in enumerate(arguments[:_MOST_WRAPPER_WORDS]):
        before = arguments[place - 1] if place else ""
        if not word.startswith("-") and (not before.startswith("-") or "=" in before):
            break
        found.append(arguments[place + 1 :])
    return found


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _program(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")
    return "python" if name.rstrip("0123456789.") == "python" else name


def _forms(pattern: str) -> set[str]:
    words = pattern.split()
    unquoted = [word.replace('"', "").replace("'", "") for word in words]
    forms = {" ".join(words), " ".join(unquoted)}
    # By its bare name, "scripts/*" would match every program.
    if words and not _program(unquoted[0]).startswith("*"):
        forms.add(" ".join([_program(unquoted[0]), *unquoted[1:]]))
    return forms


def _fits(pattern: str, text: str) -> bool:
    first, *pieces = f"{pattern} ".split("*") if not pattern.endswith("*") else pattern.split("*")
    text += " "
    if not text.startswith(first):
        return False
    place = len(first)
    for piece in pieces:
        place = text.find(piece, place)
        if place < 0:
            return False
        place += len(piece)
    return True
