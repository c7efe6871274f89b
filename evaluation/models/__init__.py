from evaluation.models.gold import GoldSource, GoldStandard, RatingsImport
from evaluation.models.results import Computed, SavedEvaluation, SharedLink

__all__ = ["Computed", "GoldSource", "GoldStandard", "RatingsImport", "SavedEvaluation", "SharedLink"]
