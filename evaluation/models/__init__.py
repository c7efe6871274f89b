from evaluation.models.gold import GoldSource, GoldStandard, GoldTable, RatingsImport

__all__ = ["GoldSource", "GoldStandard", "GoldTable", "RatingsImport"]
