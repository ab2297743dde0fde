"""Prompts: a plain template, filled with a study's texts and put into a model's chat format."""

import re
import warnings
from collections.abc import Callable, Mapping
from string import Formatter
from typing import Any

from torch import Tensor

from mrg.sdk import MrgError, Texts

_MARK = "\ue000"
"""Stands for a message while a chat template is taken apart."""


def _parse(line: str) -> list[tuple[str, str | None]]:
    """Split a line of a template into pairs of literal text and the placeholder that follows it."""
    try:
        parts = list(Formatter().parse(line))
    except ValueError as error:
        raise MrgError(f"The prompt has a brace without its partner, in {line!r}. Double a literal one.") from error
    for _, name, form, conversion in parts:
        if name is not None and (form or conversion or not re.fullmatch(r"indication|prior\.report|column\..+", name)):
            written = name + (f"!{conversion}" if conversion else "") + (f":{form}" if form else "")
            raise MrgError(
                f"The prompt has the unknown placeholder {{{written}}}. It may hold {{indication}}, {{prior.report}} "
                "and {column.NAME}. Double a literal brace."
            )
    return [(literal, name) for literal, name, _, _ in parts]


class PromptTemplate:
    """Text with placeholders. A line whose placeholders are all blank for a study is left out of its prompt."""

    def __init__(self, template: str) -> None:
        if not template.strip():
            raise MrgError("The prompt is blank.")
        self._lines = [_parse(line) for line in template.strip().splitlines()]
        self.inputs = tuple(dict.fromkeys(name for line in self._lines for _, name in line if name))

    def _values(self, texts: Texts) -> dict[str, str]:
        fields = {"indication": [texts.indication], "prior.report": texts.prior_reports}
        fields |= {f"column.{name}": [text] for name, text in texts.columns.items()}
        return {
            name: "\n".join(" ".join(text.split()) for text in fields.get(name, ()) if text.strip())
            for name in self.inputs
        }

    def fill(self, texts: Texts, most: int | None = None) -> str:
        """Fill in a study's texts, each cut to `most` characters."""
        values = {name: text[:most] for name, text in self._values(texts).items()}
        return "\n".join(
            "".join(literal + (values[name] if name else "") for literal, name in line)
            for line in self._lines
            if not (names := [name for _, name in line if name]) or any(values[name] for name in names)
        )

    def encode(
        self, texts: Texts, encode: Callable[[str], Mapping[str, Tensor]], room: int | None
    ) -> dict[str, Tensor]:
        """Fill and encode the prompt. The longest texts are cut until its `input_ids` fit in `room` positions."""
        most = max(map(len, self._values(texts).values()), default=0)
        encoded = encode(self.fill(texts))
        while room and (length := encoded["input_ids"].numel()) > room:
            if not most:
                raise MrgError(
                    f"The prompt and its images take {length} positions, and the model has room for {room}. Shorten "
                    "the prompt, or read fewer or smaller images."
                )
            # An error here could come after all the training, on meeting one long prior report in the test split.
            warnings.warn(
                f"The model has room for a prompt of {room} positions, and some studies' texts make a longer one. "
                "The ends of the longest texts are not read.",
                stacklevel=1,
            )
            most = int(most * min(0.8, room / length))
            encoded = encode(self.fill(texts, most))
        return dict(encoded)


class ControlTokens:
    """A tokenizer's special tokens, and those of its added tokens that look like markup, such as `<think>`."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        added = tokenizer.added_tokens_decoder
        tokens = {n: t.content for n, t in added.items() if t.special or re.fullmatch(r"<.+>|\[.+]", t.content)}
        tokens |= {number: tokenizer.convert_ids_to_tokens(number) for number in tokenizer.all_special_ids}
        self._texts = [text for text in tokens.values() if len(text) > 1]
        self._ids = tokens.keys() - {tokenizer.unk_token_id}

    def escape(self, text: str) -> str:
        """Put a space after the first character of whatever would be read as one: `<image>` becomes `< image>`."""
        for token in self._texts:  # Processors look for their placeholders in the text itself.
            text = text.replace(token, f"{token[0]} {token[1:]}")
        # A tokenizer's normalisation can make one of other characters, such as capitals or full-width brackets.
        encoding = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        spans = [
            span
            for n, span in zip(encoding["input_ids"], encoding.get("offset_mapping", ()), strict=False)
            if n in self._ids
        ]
        for begin, end in reversed(spans):
            inside = end - len(text[begin:end].lstrip()) + 1
            text = f"{text[:inside]} {text[inside:]}"
        if spans and self._ids & {*self._tokenizer.encode(text, add_special_tokens=False, verbose=False)}:
            raise MrgError("A text of the prompt holds one of the model's special tokens, which cannot be escaped.")
        return text


class ChatFormat:
    """The chat template of a tokenizer or of a processor, for one request and its answer."""

    def __init__(self, owner: Any) -> None:
        self._owner, tokenizer = owner, getattr(owner, "tokenizer", owner)
        self._takes_parts = owner is not tokenizer
        before, _, after = self._render([self._message("user", "?"), self._message("assistant", _MARK)]).partition(
            _MARK
        )
        asked = self.request("?")
        self.lead = " " if before.endswith(" ") and not asked[-1:].isspace() else ""
        """What comes between the request and the first word of the answer."""
        closing = tokenizer.encode(after.strip(), add_special_tokens=False)[:1]
        self.end: int | None = closing[0] if closing and closing[0] in tokenizer.added_tokens_decoder else None
        """The token that closes an answer, which need not be the tokenizer's end of text."""

    def _message(self, role: str, text: str, images: int = 0) -> dict[str, Any]:
        parts = [*({"type": "image"} for _ in range(images)), {"type": "text", "text": text}]
        return {"role": role, "content": parts if self._takes_parts else text}

    def _render(self, messages: list[dict[str, Any]], **options: Any) -> str:
        if "enable_thinking" in str(self._owner.chat_template):
            options["enable_thinking"] = False
        return str(self._owner.apply_chat_template(messages, tokenize=False, **options))

    def request(self, text: str, images: int = 0) -> str:
        """Format a user's message, images first, up to where the answer begins."""
        return self._render([self._message("user", text, images)], add_generation_prompt=True)

    def opening(self) -> str:
        """Return the part of a request that comes before the user's text."""
        return self.request(_MARK).partition(_MARK)[0]
