"""Puts a syntax error into the user's words."""

from collections.abc import Collection
from dataclasses import dataclass

from lark import Token

from pymae.errors import Diagnostic, Source, Span, did_you_mean
from pymae.language.grammar import END, Grammar

Cause = tuple[Token, str] | None

_TOKEN_KINDS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "a string",
    "CHARACTER": "a quoted character",
    END: "the end",
}
_OPERAND_STARTS = {"a name", "a number", "'('", "'-'", "'!'", "'time'"}
_OPERATORS = {f"'{sign}'" for sign in "+ - * / % < <= > >= == != =! && || & | << >> ?".split()}  # noqa: SIM905

_C_ADVICE = {
    "++": "add 1 in an assignment",
    "--": "subtract 1 in an assignment",
    **dict.fromkeys(["+=", "-=", "*=", "/=", "%=", "&=", "|=", "<<=", ">>="], "write the assignment in full"),
    **dict.fromkeys(["break", "continue", "goto"], "let the loop's condition end it"),
    **dict.fromkeys(["switch", "case", "default"], "use 'if' and 'else if'"),
    **dict.fromkeys(
        ["auto", "bool", "char", "double", "enum", "long", "short", "signed", "static", "struct", "unsigned"],
        "variables are 'int' or 'float'",
    ),
    **dict.fromkeys(["return", "void"], "functions are written in Python, as plug-ins"),
}


@dataclass(frozen=True)
class Mistake:
    """A token that does not fit. `first` starts its statement; `expected` holds terminals' names."""

    token: Token
    previous: Token
    following: Token
    first: Token
    expected: Collection[str]
    unclosed: Token | None
    lacks_semicolon: bool

    @property
    def runaway_string(self) -> Token | None:
        """A string that has swallowed line ends, most likely for want of a closing quote."""
        strings = [token for token in (self.previous, self.token) if token.type == "STRING"]
        return next((string for string in strings if "\n" in string), None)

    @property
    def doubts_first_word(self) -> bool:
        """In CDL an unknown keyword passes for a variable or a call, so the parser trips only further on."""
        ends_header = self.previous == ")" and (self.token == "{" or self.token.line == self.previous.line)
        is_early = self.token is self.first or self.previous is self.first
        return self.first.type == "NAME" and (is_early or ends_header)

    @property
    def is_final(self) -> bool:
        """Whether the rest of the text is past reading."""
        return self.token.type in (END, "UNCLOSED") or self.runaway_string is not None


def span_of(token: Token, source: Source) -> Span:
    return Span(source, token.line or 1, token.column or 1, len(token))


def explain(mistake: Mistake, source: Source, grammar: Grammar) -> Diagnostic:
    cause = (
        _unfinished_text(mistake)
        or _foreign_word(mistake, grammar)
        or _habit_from_c(mistake, grammar)
        or _misspelt(mistake, grammar)
    )
    if cause is None and mistake.lacks_semicolon:
        return _missing_semicolon(mistake, source)
    token, message = cause or _unclosed(mistake) or _unexpected(mistake, grammar)
    return Diagnostic(span_of(token, source), message)


def _unfinished_text(mistake: Mistake) -> Cause:
    if mistake.runaway_string:
        return mistake.runaway_string, "this string runs past the end of its line; is a '\"' missing?"
    if mistake.token.type == "UNCLOSED":
        return mistake.token, f"this {'comment' if mistake.token[0] == '/' else 'string'} is never closed"
    return None


def _foreign_word(mistake: Mistake, grammar: Grammar) -> Cause:
    """A keyword, operator or character that the language lacks."""
    advice = {**_C_ADVICE, **grammar.advice}
    suspects = [mistake.first] if mistake.doubts_first_word else []
    if mistake.token.type in ("C_OPERATOR", "STRAY"):
        suspects.append(mistake.token)
    elif mistake.following.type == "C_OPERATOR":
        suspects.append(mistake.following)
    for suspect in suspects:
        if suspect in advice:
            return suspect, f"{grammar.name} has no '{suspect}'; {advice[suspect]}"
        if suspect.type != "NAME":
            return suspect, f"{grammar.name} has no {_quoted(suspect)}"
    return None


def _habit_from_c(mistake: Mistake, grammar: Grammar) -> Cause:
    token, previous = mistake.token, mistake.previous
    if previous.type == "NUMBER" and token.type == "NAME" and previous.end_pos == token.start_pos:
        return previous, "write numbers as plain decimals, with no exponent, base or suffix"
    if previous == "(" and token in ("int", "float") and mistake.following == ")":
        return token, f"{grammar.name} has no casts; assign the value to a variable of that type"
    if token is mistake.first and token.type == "NAME" and mistake.following == "=":
        return token, "an assignment starts with 'const', 'int', 'float' or 'set'"
    if token == "=" and mistake.first in ("if", "while", "do"):
        return token, "unexpected '='; write '==' to compare"
    return None


def _misspelt(mistake: Mistake, grammar: Grammar) -> Cause:
    token, first = mistake.token, mistake.first
    if token.type == "NAME" and not mistake.lacks_semicolon:
        keywords = sorted(grammar.spellings[name] for name in mistake.expected if name in grammar.spellings)
        if hint := did_you_mean(token, keywords):
            return token, f"unexpected {_quoted(token)}{hint}"
    if mistake.doubts_first_word and (hint := did_you_mean(first, grammar.statement_words)):
        return first, f"unknown statement {_quoted(first)}{hint}"
    return None


def _missing_semicolon(mistake: Mistake, source: Source) -> Diagnostic:
    token, previous = mistake.token, mistake.previous
    line = previous.end_line or 1
    if token.type == END:
        message = "missing ';' at the end"
    elif token.line == line:
        message = f"missing ';' before {_quoted(token)}"
    else:
        message = f"missing ';' at the end of line {line}, before {_quoted(token)} on line {token.line}"
    return Diagnostic(Span(source, line, previous.end_column or 1), message)


def _unclosed(mistake: Mistake) -> Cause:
    return (mistake.unclosed, f"this '{mistake.unclosed}' is never closed") if mistake.unclosed else None


def _unexpected(mistake: Mistake, grammar: Grammar) -> tuple[Token, str]:
    token = mistake.token
    found = "the end" if token.type == END else _quoted(token)
    if "NAME" in mistake.expected and token.type in grammar.spellings and token[0].isalpha():
        found = f"the reserved word {found}"
    message = f"expected {_choices(mistake.expected, grammar)}, found {found}"
    if mistake.first is not token and mistake.first in grammar.forms:
        message += f"; the form is: {grammar.forms[mistake.first]}"
    return token, message


def _choices(expected: Collection[str], grammar: Grammar) -> str:
    if grammar.statement_starts <= set(expected):
        return "a statement"
    choices = {_TOKEN_KINDS.get(name) or f"'{grammar.spellings[name]}'" for name in expected}
    if "a name" in choices:
        choices -= {f"'{word}'" for word in grammar.usable_as_names}
    if {"a number", "'-'"} <= choices:
        choices = choices - _OPERAND_STARTS - {"a string"} | {"a value"}
    if choices & {"'*'", "'||'"}:
        choices = choices - _OPERATORS - {"'('", "'['"} | {"an operator such as '+'"}
    *others, last = sorted(choices)
    return f"{', '.join(others)} or {last}" if others else last


def _quoted(token: Token) -> str:
    return repr(token.value if len(token) <= 40 else f"{token[:37]}...")
