"""Write a TeX formula as ASCII that can be read aloud."""

import re
from collections import deque

from asciikmeans.errors import InputError

_MAX_DEPTH = 20
_TOKEN_PATTERN = re.compile(r"\\[a-zA-Z]+|\\.|\s+|.")
# Any other command is written as its name, as \mu and \log are.
_TEXT_BY_COMMAND = {
    "le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!=",
    "approx": "~", "sim": "~", "pm": "+/-", "times": "x", "cdot": "*", "div": "/",
    "to": "->", "rightarrow": "->", "leftarrow": "<-", "gets": "<-", "Rightarrow": "=>",
    "mid": "|", "|": "||", "Vert": "||", "vert": "|", "infty": "inf", "top": "T",
    "dots": "...", "ldots": "...", "cdots": "...", "ell": "l", "partial": "d",
    "quad": "  ", "qquad": "    ", ",": " ", ";": " ", "!": "",
    "lVert": "||", "rVert": "||", "lvert": "|", "rvert": "|", "left": "", "right": "",
    "langle": "<", "rangle": ">",
}  # fmt: skip
_TEMPLATE_BY_COMMAND = {"sqrt": "sqrt({})", "bar": "{}_bar", "overline": "{}_bar", "hat": "{}_hat"}
_FONT_COMMAND_PATTERN = re.compile(r"text.*|math.+|operatorname|boldsymbol")


def format_ascii_math(tex: str) -> str:
    r"""Return `tex` in ASCII: `\frac{1}{n} \sum_i x_i^2` becomes `(1/n) sum_i x_i^2`."""
    tokens = deque(_TOKEN_PATTERN.findall(tex))
    text = _read_sequence(tokens, 0)
    if tokens:
        raise InputError(f"the formula ${tex}$ has an unmatched closing brace.")
    return text.strip()


def _read_sequence(tokens: deque[str], depth: int) -> str:
    """Consume `tokens` up to a closing brace, which is left in place."""
    text, is_after_word = "", False
    while tokens and tokens[0] != "}":
        is_word = tokens[0][0] in "\\^_"
        part = _read_item(tokens, depth)
        needs_space = (is_word or is_after_word) and text[-1:].isalnum() and part[:1].isalnum()
        if part != " " or not text.endswith(" "):
            text += " " * needs_space + part
        is_after_word = is_word
    return text


def _read_item(tokens: deque[str], depth: int) -> str:
    if depth > _MAX_DEPTH:
        raise InputError(f"a formula is nested more than {_MAX_DEPTH} levels deep.")
    token = tokens.popleft()
    if token == "{":
        text = _read_sequence(tokens, depth + 1)
        if not tokens:
            raise InputError("a formula has an unmatched opening brace.")
        tokens.popleft()
        return text
    if token in "^_":
        return token + _add_parentheses(_read_argument(tokens, depth), r"[^\W_]+|\S")
    if token[0] != "\\" or len(token) == 1:
        return " " if token.isspace() else token
    name = token[1:]
    if name in ("frac", "dfrac", "tfrac"):
        return _read_fraction(tokens, depth)
    if name in _TEMPLATE_BY_COMMAND:
        return _TEMPLATE_BY_COMMAND[name].format(_read_argument(tokens, depth))
    if _FONT_COMMAND_PATTERN.fullmatch(name):
        return _read_argument(tokens, depth)
    return _TEXT_BY_COMMAND.get(name, name)


def _read_argument(tokens: deque[str], depth: int) -> str:
    while tokens and tokens[0].isspace():
        tokens.popleft()
    if not tokens or tokens[0] == "}":
        raise InputError("a command in a formula lacks its argument.")
    return _read_item(tokens, depth + 1).strip()


def _read_fraction(tokens: deque[str], depth: int) -> str:
    term_pattern = r"(\w*\([^()]*\)|\|[^|]*\||[\w.]+)(\^\w+)?"
    parts = [_add_parentheses(_read_argument(tokens, depth), term_pattern) for _ in range(2)]
    text = (" / " if " " in "".join(parts) else "/").join(parts)
    following = "".join(tokens).lstrip()
    has_factor = re.match(r"[\w(]|\\(?!q?quad|[lg]eq?\b|approx|right)[a-z|]", following)
    return f"({text})" if has_factor else text


def _add_parentheses(text: str, atom_pattern: str) -> str:
    return text if re.fullmatch(atom_pattern, text) else f"({text})"
