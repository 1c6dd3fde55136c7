"""Feeds tokens to Lark's parser and, after a mistake, finds the next statement and carries on."""

from typing import Any

from lark import Token, Tree, UnexpectedToken

from pymae.errors import Diagnostic, PymaeError, Source, SourceError
from pymae.language.grammar import END, Grammar
from pymae.language.mistakes import Mistake, explain, span_of
from pymae.language.nodes import MAX_DEPTH, TOO_DEEP, make_nodes
from pymae.language.sources import MAX_SOURCE_CHARACTERS

MAX_ERRORS = 20
MAX_STATEMENT_TOKENS = 2000
# No level of nesting, such as `if ( c ) { ... } else {`, leaves more than this on the parser's stack.
_STACK_PER_LEVEL = 8
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def parse(source: Source, grammar: Grammar, start: str = "start") -> Any:
    if len(source.text) > MAX_SOURCE_CHARACTERS:
        raise PymaeError(f"{source.name}: longer than the limit of {MAX_SOURCE_CHARACTERS:,} characters")
    return make_nodes(_Parse(source, grammar, start).tree(), source, grammar.makers)


class _Parse:
    def __init__(self, source: Source, grammar: Grammar, start: str) -> None:
        self.source = source
        self.grammar = grammar
        self.holds_statements = start == "start"
        self.parser = grammar.lark.parse_interactive(source.text, start)
        self.stack: list[Token | Tree] = self.parser.parser_state.value_stack
        self.diagnostics: list[Diagnostic] = []
        self.tokens = self._read_tokens()
        self.position = 0

    def tree(self) -> Tree:
        while self.position < len(self.tokens) and len(self.diagnostics) < MAX_ERRORS:
            token = self.tokens[self.position]
            try:
                tree = self.parser.feed_token(token)
                self.position += 1
            except UnexpectedToken:
                self._recover()
            if len(self.stack) > MAX_DEPTH * _STACK_PER_LEVEL:
                self._report(token, TOO_DEEP)
                break
        if self.diagnostics:
            raise SourceError(*sorted(self.diagnostics, key=lambda d: (d.span.line, d.span.column)))
        return tree

    def _read_tokens(self) -> list[Token]:
        tokens: list[Token] = []
        statement_start = 0
        for token in self.parser.lexer_thread.lex(None):
            if token.type.endswith("_COMMENT"):
                if len(self.diagnostics) < MAX_ERRORS:
                    self._report(token, f"{self.grammar.name} has no '{token[:2]}' comments; write '#'")
                continue
            tokens.append(token)
            if token in (";", "{", "}"):
                statement_start = len(tokens)
            elif len(tokens) - statement_start > MAX_STATEMENT_TOKENS:
                limit = f"the limit of {MAX_STATEMENT_TOKENS:,} words and signs"
                self._report(tokens[statement_start], f"this statement is longer than {limit}")
                raise SourceError(self.diagnostics[-1])
        end = Token.new_borrow_pos(END, "", tokens[-1]) if tokens else Token(END, "", 0, 1, 1)
        return [*tokens, end]

    def _report(self, token: Token, message: str) -> None:
        self.diagnostics.append(Diagnostic(span_of(token, self.source), message))

    def _recover(self) -> None:
        """Explain the token that did not fit, and put an `if` in the place of the broken statement.

        An `if` can stand for any statement, and lets a block or an `else` follow without more complaints.
        """
        token, previous = self.tokens[self.position], self.tokens[max(self.position - 1, 0)]
        bracket = self._open_bracket()
        if token == "}" and bracket is None and self.diagnostics:
            self.position += 1
            return
        end = self._statement_end()
        is_closed = bracket is None or self._closes(bracket, end)
        expected = self.parser.accepts()
        lacks_semicolon = self._fits([*self._lex(";"), *self.tokens[self.position : self.position + 2]])
        mistake = Mistake(
            token=token,
            previous=previous,
            following=self.tokens[min(self.position + 1, len(self.tokens) - 1)],
            first=self._drop_statement() or token,
            expected=expected,
            unclosed=None if is_closed else bracket,
            lacks_semicolon=lacks_semicolon and is_closed and token != ";",
        )
        self.diagnostics.append(explain(mistake, self.source, self.grammar))
        if mistake.is_final or not self.holds_statements:
            self.position = len(self.tokens)
            return
        if not mistake.lacks_semicolon or bracket == "(":
            self.position = end + (self.tokens[end] == ";")
        opens_block = self.position == end and self.tokens[end] == "{"
        for stand_in in self._lex("if (1)" if opens_block else "if (1) {}"):
            self.parser.feed_token(stand_in)

    def _open_bracket(self) -> Token | None:
        brackets: list[Token] = []
        for item in self.stack:
            if isinstance(item, Token) and item in _CLOSERS:
                brackets.append(item)
            elif isinstance(item, Token) and item in _CLOSERS.values():
                brackets.pop()
        return brackets[-1] if brackets else None

    def _closes(self, bracket: Token, end: int) -> bool:
        if bracket == "{":
            return self.tokens[self.position].type != END
        rest = [token.value for token in self.tokens[self.position : end]]
        return rest.count(_CLOSERS[bracket]) > rest.count(bracket.value)

    def _statement_end(self) -> int:
        """The index of the next brace or ';', passing over the two in the header of a `for`."""
        semicolons: list[int] = []
        depth = 0
        for index in range(self.position, len(self.tokens)):
            token = self.tokens[index]
            if token in ("{", "}", "") or (token == ";" and len(semicolons) == 2):
                break
            if token == ";":
                semicolons.append(index)
                depth = 0
            depth += (token == "(") - (token == ")")
            if depth < 0:
                semicolons, depth = [], 0
        return semicolons[0] if semicolons else index

    def _drop_statement(self) -> Token | None:
        """Unwind the parser to where the broken statement began, and give its first token."""
        probe = self._lex("if (1) {} if")
        first = None
        while self.holds_statements and not self._fits(probe):
            self.parser.parser_state.state_stack.pop()
            first = self.stack.pop()
        if isinstance(first, Tree):
            return next((token for token in self.tokens if token.start_pos == first.meta.start_pos), None)
        return first

    def _fits(self, tokens: list[Token]) -> bool:
        trial = self.parser.copy(deepcopy_values=False)
        try:
            for token in tokens:
                trial.feed_token(token)
        except UnexpectedToken:
            return False
        return True

    def _lex(self, text: str) -> list[Token]:
        return list(self.grammar.lark.parse_interactive(text, "start").lexer_thread.lex(None))
