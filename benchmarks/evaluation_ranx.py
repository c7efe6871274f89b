"""The peer of `collolab evaluate`: the same metrics from ranx. Run as `python FILE CANDIDATES GOLD MEASURES`."""

import sys

import pandas as pd
from ranx import Qrels, Run, evaluate

METRICS = {"precision@10": "precision", "recall@10": "recall", "mrr@10": "mrr", "map@10": "ap", "ndcg@10": "ndcg"}


def main(candidates: str, gold: str, measures: str) -> None:
    table = pd.read_csv(candidates, dtype={"node": object, "collocate": object})
    hits = pd.read_csv(gold, dtype={"node": object, "collocate": object}).query("score > 0").assign(hit=1)
    qrels = Qrels.from_df(hits, "node", "collocate", "hit")
    rows = []
    for measure in measures.split(","):
        run = Run.from_df(table, "node", "collocate", measure)
        evaluate(qrels, run, list(METRICS))
        for theirs, ours in METRICS.items():
            rows += [(node, measure, ours, value) for node, value in run.scores[theirs].items()]
    pd.DataFrame(rows, columns=["node", "measure", "metric", "value"]).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
