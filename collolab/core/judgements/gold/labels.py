"""The researcher's own labels of items, such as an experiment's conditions."""

import pandas as pd

# In ratings and in a gold standard, the label `condition` is the column `label_condition`.
LABEL = "label_"
_FEW_VALUES, _MOST_CONDITIONS = 4, 16


def label_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if str(name).startswith(LABEL)]


def groups_items(label: pd.Series) -> bool:
    """False for a label that only numbers the items."""
    counts = label[label.ne("")].value_counts()
    return len(counts) <= _FEW_VALUES or counts.median() > 1


def conditions(labels: pd.DataFrame) -> list[pd.Series]:
    """The labels that an experiment varies: `condition` first, then the others from the coarsest."""
    labels = labels.fillna("")
    sizes = labels.nunique()
    varied = [name for name in labels.columns if 1 < sizes[name] <= _MOST_CONDITIONS and groups_items(labels[name])]
    return [labels[name] for name in sorted(varied, key=lambda name: (name != "condition", sizes[name], name))]


def means_by_label(items: pd.DataFrame) -> pd.DataFrame:
    """A row for each value of each label of a gold standard's items.

    Every rated item counts once, however many ratings it has. `sd` is the spread of the items' means.
    """
    labels = [name for name in label_columns(items) if groups_items(items[name])]
    long = items[items["ratings"] > 0].melt(["ratings", "mean", "score"], labels, "label")
    long["label"] = long["label"].astype("str").str.removeprefix(LABEL)
    return (
        long[long["value"] != ""]
        .groupby(["label", "value"], as_index=False)
        .agg(
            items=("mean", "size"),
            ratings=("ratings", "sum"),
            mean=("mean", "mean"),
            sd=("mean", "std"),
            score=("score", "mean"),
        )
    )
