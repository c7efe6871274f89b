"""Plain text to tagged sentences. The taggers come with the `text` extra and load when first used."""

from collolab.core.corpus.taggers.batches import tag_documents
from collolab.core.corpus.taggers.choice import describe, has_text_extra, lemmas
from collolab.core.corpus.taggers.pipelines import installed_pipelines

__all__ = ["describe", "has_text_extra", "installed_pipelines", "lemmas", "tag_documents"]
