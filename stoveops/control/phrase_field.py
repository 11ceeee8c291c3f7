"""A text column that holds a Phrase, so that each reader can have it in their own language."""

from typing import TYPE_CHECKING, Any

import msgspec
from django.db import models

from stoveops.process.advice import Phrase

if TYPE_CHECKING:  # only the stubs are generic
    _Text = models.TextField[Phrase | None, Phrase | None]
else:
    _Text = models.TextField


class PhraseField(_Text):
    """None is stored as empty text. Plain text, as in old rows, reads as a Phrase of its own."""

    def from_db_value(self, value: str | None, *_: Any) -> Phrase | None:
        return self.to_python(value)

    def to_python(self, value: Any) -> Phrase | None:
        if not value or isinstance(value, Phrase):
            return value or None
        try:
            return msgspec.json.decode(value, type=Phrase)
        except msgspec.DecodeError:
            return Phrase(value.replace("{", "{{").replace("}", "}}"))

    def get_prep_value(self, value: Any) -> str:
        return msgspec.json.encode(value).decode() if isinstance(value, Phrase) else value or ""

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj))
