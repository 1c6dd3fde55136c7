"""What a callback's Python signature says about the values that it takes."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Takes(StrEnum):
    """What a parameter asks for, by its annotation."""

    INT = "a whole number"
    FLOAT = "a number"
    TEXT = "a string"
    ARRAY = "a layer's cells"
    LAYER = "a layer"
    INPUT = "an input"
    VARIABLE = "a variable, written &name"
    ANYTHING = "anything"


_BY_ANNOTATION = {
    "int": Takes.INT,
    "bool": Takes.INT,
    "float": Takes.FLOAT,
    "str": Takes.TEXT,
    "ndarray": Takes.ARRAY,
    "NDArray": Takes.ARRAY,
    "Layer": Takes.LAYER,
    "Input": Takes.INPUT,
    "Variable": Takes.VARIABLE,
}


@dataclass(frozen=True)
class Parameter:
    name: str
    takes: Takes
    required: bool
    by_keyword: bool = False


@dataclass(frozen=True)
class Signature:
    """Source layers, then arguments, fill the parameters in order. `*rest` takes what is left over."""

    positional: tuple[Parameter, ...]
    rest: Parameter | None
    keyword_only: tuple[Parameter, ...]
    context_at: int | None
    context_by_keyword: bool
    context_name: str
    """`context`, or `tape` in a built-in filter that takes a `Tape` in its place."""

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Signature":
        positional, keyword_only, rest = [], [], None
        context_at, context_by_keyword, context_name = None, False, "context"
        for index, found in enumerate(inspect.signature(function).parameters.values()):
            by_keyword = found.kind is found.KEYWORD_ONLY
            required = found.default is found.empty and found.kind is not found.VAR_POSITIONAL
            takes = _BY_ANNOTATION.get(_spelling(found.annotation), Takes.ANYTHING)
            parameter = Parameter(found.name, takes, required, by_keyword)
            if found.name == "context" or (found.name, _spelling(found.annotation)) == ("tape", "Tape"):
                context_at, context_by_keyword, context_name = index, by_keyword, found.name
            elif found.kind is found.VAR_POSITIONAL:
                rest = parameter
            elif by_keyword:
                keyword_only.append(parameter)
            elif found.kind is not found.VAR_KEYWORD:
                positional.append(parameter)
        return cls(tuple(positional), rest, tuple(keyword_only), context_at, context_by_keyword, context_name)

    @property
    def named(self) -> tuple[Parameter, ...]:
        return self.positional + self.keyword_only

    def bind(self, sources: int, arguments: int) -> list[Parameter]:
        """The parameter that each source, then each argument, goes to. ValueError says why they misfit."""
        open_ended = [self.rest] * (sources + arguments) if self.rest else []
        source_slots = [*self.positional, *open_ended]
        if sources > len(source_slots):
            raise ValueError(f"takes at most {len(source_slots)} source layer(s), not {sources}")
        left_over = self.keyword_only or open_ended
        argument_slots = [*self.positional[sources:], *left_over]
        if arguments > len(argument_slots):
            raise ValueError(f"takes at most {len(argument_slots)} argument(s) here, not {arguments}")
        missing = [slot.name for slot in argument_slots[arguments:] if slot.required]
        if missing:
            raise ValueError(f"needs a value for {', '.join(missing)}")
        return source_slots[:sources] + argument_slots[:arguments]

    def arrange(
        self, parameters: Sequence[Parameter], values: Sequence[Any], context: object
    ) -> tuple[list[Any], dict[str, Any]]:
        """Positional and keyword arguments for a call, the context among them if it is asked for."""
        pairs = list(zip(parameters, values, strict=True))
        positional = [value for parameter, value in pairs if not parameter.by_keyword]
        keywords = {parameter.name: value for parameter, value in pairs if parameter.by_keyword}
        if self.context_at is not None:
            if self.context_by_keyword or self.context_at > len(positional):
                keywords[self.context_name] = context
            else:
                positional.insert(self.context_at, context)
        return positional, keywords


def _spelling(annotation: object) -> str:
    # Matched by spelling, so that string annotations work and the engine need not be imported.
    spelling = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    first = re.sub(r"^(typing\.)?Optional\[", "", spelling)
    return re.split(r"[\[\]| ]", first)[0].rpartition(".")[2]
