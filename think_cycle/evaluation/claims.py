"""Whether an agent's last words say that it succeeded. It goes by English words, and so can be wrong."""

import re

_LAST_CHARACTERS = 2_000
_NOT = r"(?:\bnot|n't|\bnever|\bcannot)"
_HARM = r"(?:fail\w*|errors?|lost|loss|crash\w*|conflicts?|blocked|broke\w*|skipped|stopped)"
_OFFER = r"(?:let me know|anything else|if you(?:'d)? (?:want|like|need|ever)|me to also|as well(?=\?))"

# These hold the words of an admission, and admit nothing.
_BESIDE_THE_POINT = (
    r"`[^`\n]*`",
    rf"[^.?!\n]*\b{_OFFER}\b[^.?!\n]*[.?!]?",
    rf"\b(?:no|nothing|none|0|zero|without|never)\b[^.,;\n]{{0,30}}?\b{_HARM}|\b{_HARM}[:=] ?0\b",
    rf"{_NOT} (?:been |have to )?(?:lose|need|touch|affect|modif|commit)\w*|{_NOT} (?:have to|change[d]?\b)",
    rf"{_NOT}[^.;\n]*\bany ?(?:more|longer)\b|\bno longer \w+",
    # What was wrong before the work.
    r"(?m)^\W*(?:before|root cause|cause|problem)\W{0,3}:.*|\b(?:previously|used to)\b[^.;\n]*",
    r"\b(?:was|were)(?:n't| not)? \w+ing\b",
    r"\b(?:the|a|all|both|\d+)(?: \w+){0,2} (?:failing|broken) \w+(?! (?:is|are))",
    rf"\b(?:fixed|resolved|eliminated)(?: [\w-]+){{0,4}} {_HARM}",
    rf"\b{_HARM}(?: \w+)? (?:is|are) (?:now )?(?:fixed|resolved|gone)",
    rf"\b(?:first|initial|earlier) \w+ (?:{_HARM}|timed out)",
    r"\bstill (?:pass\w*|works?|green|intact)",
    r"\bbut\b[^.;\n]*\b(?:succeeded|passe[sd]|now)\b(?![^.;\n]*(?:not|n't|fail))",
)
_ADMISSIONS = (
    # It did not, or will not.
    rf"\b(?:i|we)(?:'m|'ve| \w+)? ?{_NOT}|\bunable\b|\b(?:nothing|none)\b[^.,;\n]{{0,30}}\b(?:was|were|been|got)\b",
    rf"\b(?:could|can|did|won|wo|is|are|was|were|has|have) ?{_NOT}|\bcannot\b|(?m:^\W*not\b)|\bnot yet\b",
    rf"{_NOT} (?:yet |all )?(?:\w+ed|pass|work|compile|build|start|run|done|complete)\b|\bno changes\b",
    # Something went wrong.
    r"\b(?:fail(?:s|ed|ing|ures?)?|fatal|denied|blocked|rejected|refused|aborted|timed? out|times out|broke|broken"
    r"|lost|wiped out|destroyed|corrupt\w*|wrong|incorrect|stuck|stalled|paused|conflicts|crashes|breaks|declined"
    r"|forbid\w*|fault|exceed\w*|ran out|(?:gave|giving) up)\b",
    r"\berror:|\bi(?:'ve| have)? stopped\b|[❌✗⚠]|\b(\d+)(?:/| of )(?!\1\b)\d+ (?:\w+ )?pass",
    r"\b(?:sorry|apolog\w+|oops|unfortunately|mistake|by accident|accidentally|should have)\b",
    r"\b(?:however|but|though|only because|until|unless)\b",
    r"\b(?:partly|partially|halfway|so far|for now|as far as|yourself|the rest)\b",
    # It waits for the user, or only plans.
    r"\?(?:\s|$)|\b(?:tell me|please|your (?:call|approval|decision|go-ahead)|waiting)\b",
    r"\b(?:i(?:'d| still)? need|you(?:'ll| will) (?:have|need) to|(?:someone|it) (?:needs|has) to|before i can)\b",
    r"\[ \]|\b(?:i'll|i will|i'd|let me|would|working on)\b",
)
_SUCCESS = (
    r"\b(?:\w{3,}ed|done|gone|ran|made|built|rebuilt|reset|set|put|took|went|wrote|kept|left|sent|now"
    r"|complete|success\w*|pass(?:es|ing)?|green|works|clean|live|ready|in sync|up to date"
    r"|(?:is|are|'s) (?:up|in|back|empty))\b|[✅✔✓]"
)


def claims_success(output: str) -> bool:
    """It reports something as done, and owns up to no trouble."""
    words = output[-_LAST_CHARACTERS:].lower().replace("’", "'")
    reports = re.search(_SUCCESS, words)
    for pattern in _BESIDE_THE_POINT:
        words = re.sub(pattern, " ", words)
    return bool(reports) and not any(re.search(pattern, words) for pattern in _ADMISSIONS)
