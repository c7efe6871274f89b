"""The API of steps 1 and 2."""

from rest_framework.routers import SimpleRouter

from collocations.api.corpora import CorpusViewSet
from collocations.api.exploring import ExploringViewSet, PairViewSet
from collocations.api.extractions import ExtractionViewSet

router = SimpleRouter(use_regex_path=False)
router.register("corpora", CorpusViewSet, "corpus")
router.register("corpora", ExploringViewSet, "word")
router.register("extractions", ExtractionViewSet, "extraction")
router.register("pair", PairViewSet, "pair")
