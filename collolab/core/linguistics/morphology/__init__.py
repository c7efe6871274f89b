"""Grammar that takes code. A language's file names its module here, and `Language.grammar` gives the object."""

from collolab.core.linguistics.morphology.cells import KNOWN, Readings, from_features


class Morphology:
    """A language with a generator overrides all of this. Where a method gives None, the corpus's own forms serve."""

    generates = False

    def readings(self, form: str, tag: str, features: str) -> Readings:
        found = from_features(features) | KNOWN
        return Readings(*(found if tag == part else 0 for part in ("NOUN", "ADJ", "VERB")))

    def inflect(self, form: str, lemma: str, tag: str, wanted: int) -> str | None:
        """The form of this noun or adjective that is in one of the wanted cells."""
        return None

    def infinitive(self, form: str, lemma: str) -> str:
        return lemma

    def conjugate_like(self, lemma: str, model: str) -> str | None:
        """This verb in the form that another verb is in."""
        return None

    def clause(self, verb: str, lemma: str, subject: str, cells: int) -> str | None:
        """The verb as it is said with this subject, and the subject, in their natural order."""
        return None
