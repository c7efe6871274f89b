"""The tables of pymorphy3's Russian dictionary. Its analyser takes longer to load than a small corpus to count."""

import json
from functools import cache
from pathlib import Path

import numpy as np

Place = tuple[int, int]  # a paradigm, and a form's number in it
Grammemes = frozenset[str]


class Dictionary:
    def __init__(self) -> None:
        import pymorphy3_dicts_ru
        from pymorphy3.dawg import PredictionSuffixesDAWG, WordsDawg

        folder = Path(pymorphy3_dicts_ru.get_path())
        self.words = WordsDawg().load(str(folder / "words.dawg"))
        self.endings = PredictionSuffixesDAWG().load(str(folder / "prediction-suffixes-0.dawg"))
        self.with_yo = self.words.compile_replaces({"е": "ё"})
        self._suffixes, self._tags, meta = (
            json.loads((folder / name).read_bytes())
            for name in ("suffixes.json", "gramtab-opencorpora-int.json", "meta.json")
        )
        self._prefixes = dict(meta)["compile_options"]["paradigm_prefixes"]
        # The number of paradigms, and then each one's length and its suffixes, tags and prefixes.
        self._numbers = np.fromfile(folder / "paradigms.array", "<u2").astype(np.uint16).data
        self._starts, self._sizes, at = [], [], 1
        for _ in range(self._numbers[0]):
            self._starts.append(at + 1)
            self._sizes.append(self._numbers[at] // 3)
            at += 1 + self._numbers[at]

    def form(self, paradigm: int, number: int) -> tuple[str, str, Grammemes]:
        """Its prefix, suffix and grammemes."""
        at, size = self._starts[paradigm] + number, self._sizes[paradigm]
        suffix, tag, prefix = self._numbers[at : at + 3 * size : size]
        return self._prefixes[prefix], self._suffixes[suffix], _grammemes(self._tags[tag])

    def grammemes(self, paradigm: int) -> list[Grammemes]:
        """Of each of its forms."""
        start, size = self._starts[paradigm], self._sizes[paradigm]
        return [_grammemes(self._tags[tag]) for tag in self._numbers[start + size : start + 2 * size]]


@cache
def _grammemes(tag: str) -> Grammemes:
    return frozenset(tag.replace(" ", ",").split(","))
