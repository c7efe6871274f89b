"""Plain text to tagged sentences. The taggers come with the `text` extra and load when first used."""

from collolab.core.corpus.taggers.batches import seconds_to_tag, tag_documents
from collolab.core.corpus.taggers.choice import BUILT_IN, advice, describe, has_text_extra, lemmas, parsers

__all__ = ["BUILT_IN", "advice", "describe", "has_text_extra", "lemmas", "parsers", "seconds_to_tag", "tag_documents"]
