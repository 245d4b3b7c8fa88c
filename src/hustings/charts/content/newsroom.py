"""A newsroom's style file: its name, colours, fonts and words."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import AliasChoices, Field, ValidationError

from hustings import language
from hustings.elections import Election
from hustings.elections.fields import Colour, Table, Text
from hustings.errors import InputError
from hustings.us import customs

# Names of families and nothing else, since they are written into a style sheet.
Families = Annotated[str, Field(pattern=r"^[\w .-]+(,[\w .-]+)*$", max_length=300)]


class Colours(Table):
    text: Colour = "#1d1d1b"
    background: Colour = "#ffffff"
    highlight: Colour = "#ffe9a8"
    parties: dict[str, Colour] = Field({})


class Fonts(Table):
    text: Families = "Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif"
    headline: Families = "Charter, Bitstream Charter, Georgia, Liberation Serif, serif"


class Style(Table):
    """`docs/publishing.md` describes every key."""

    name: Text | None = None
    credits: tuple[Text, ...] = ()
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")] | None = None
    colours: Colours = Field(Colours(), validation_alias=AliasChoices("colours", "colors"))
    fonts: Fonts = Fonts()
    words: dict[str, Any] = Field({})


StyleSource: TypeAlias = Style | Mapping[str, Any] | str | Path | None


def load_style(source: StyleSource) -> Style:
    """From a TOML file or the same keys in a mapping. Nothing gives the usual look."""
    where = source if isinstance(source, str | Path) else "The style"
    try:
        if isinstance(source, str | Path):
            source = tomllib.loads(Path(source).read_text(encoding="utf-8-sig"))
        style = Style.model_validate(source or {})
        language.catalogue(language.AMERICAN, style.words)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        raise InputError(
            f"{where}: {key}: {fault['msg']}. See the manual's publishing.md."
        ) from None
    except (OSError, ValueError, InputError) as error:
        raise InputError(f"{where}: {error}") from None
    return style


def words_for(style: Style, election: Election) -> language.Words:
    usual = language.AMERICAN if customs.is_american(election) else language.BRITISH
    return language.catalogue(style.language or usual, style.words)
