from evaluation.models.gold import GoldSource, GoldStandard, GoldTable, RatingsImport
from evaluation.models.results import Computed, Evaluation, SharedLink

__all__ = ["Computed", "Evaluation", "GoldSource", "GoldStandard", "GoldTable", "RatingsImport", "SharedLink"]
