"""The formats of corpus files. A new one is a subclass of Format, listed here."""

from collolab.core.corpus.formats.base import Format
from collolab.core.corpus.formats.conllu import Conllu
from collolab.core.corpus.formats.vertical import Vertical

# A file is in the first format that recognises it.
FORMATS: dict[str, Format] = {format.name: format for format in (Conllu(), Vertical())}
