"""What raters read. A survey starts with a copy of one language's defaults, so a new version never rewords it."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from collolab.core.linguistics.languages import LANGUAGES

_FOLDER = Path(__file__).parent / "wordings"
WORDINGS = sorted(file.stem for file in _FOLDER.glob("*.toml"))


@cache
def _defaults(lang: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{wording_language(lang)}.toml").read_text("utf-8"))


def wording_language(lang: str) -> str:
    return lang if lang in WORDINGS else "en"


def default_texts(lang: str, points: int = 5) -> dict[str, str]:
    """Among them are `scale_1` and so on, the labels of a scale of so many points."""
    labels = _defaults(lang)["scales"][str(points)]
    return _defaults(lang)["texts"] | {f"scale_{place}": label for place, label in enumerate(labels, 1)}


def native_question(lang: str, studied: str) -> dict[str, Any]:
    """The question, in `lang`, that lets only native speakers of `studied` go on."""
    defaults = _defaults(lang)
    names = LANGUAGES | defaults["languages"]
    options = list(defaults["native"]["options"])
    text = fill(defaults["native"]["text"], language=names.get(studied, names["und"]))
    return {"name": "native", "text": text, "options": options, "accept": options[:1], "required": True}


def practice_items(studied: str) -> list[list[str]]:
    """A clear collocation and a clear misfit, each with an example, for the languages that have a wording."""
    return _defaults(studied)["practice"] if studied in WORDINGS else []


def without_page_hints(instructions: str, lang: str) -> str:
    for hint in _defaults(lang)["page_hints"]:
        instructions = instructions.replace(hint, "")
    return instructions


def fill(text: str, **values: object) -> str:
    """Replace {name}. Unlike `str.format`, this leaves any other brace that a researcher typed alone."""
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", str(value))
    return text
