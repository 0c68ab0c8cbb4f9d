"""The base of every group of settings: frozen, checked, and plain in its complaints."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo

from upcard.core.errors import SettingError, quoted, whole_number


class Settings(BaseModel):
    """Immutable, hashable settings. A bad value raises `SettingError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise self._explain(error.errors()[0]) from None

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some settings changed, checked like any other."""
        return type(self)(**(self.model_dump() | changes))

    @classmethod
    def _explain(cls, error: Mapping[str, Any]) -> SettingError:
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, SettingError):
            return cause
        setting = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            return SettingError(setting, f"is not a setting. Use {', '.join(cls.model_fields)}.")
        if error["type"] == "missing":
            return SettingError(setting, "is missing.")
        given = error["input"]
        demand = error["msg"].replace("Input should", "must").split(", unable")[0]
        return SettingError(
            setting, f"{demand}, not {quoted(given) if isinstance(given, str) else repr(given)}."
        )


def between(least: int, most: int) -> BeforeValidator:
    """Return the annotation of a whole-number setting whose error states its whole range."""

    def check(value: Any, info: ValidationInfo) -> int:
        return whole_number(str(info.field_name), value, least, most)

    return BeforeValidator(check)
