"""Commands that find and score candidates."""

from pathlib import Path
from typing import Annotated

import typer

from collolab.cli.output import Out, emit, names, note

app = typer.Typer()

Measures = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Measures, such as mi,log_dice,rrf:mi+t. By default freq,mi,t,rsum,minr,rrsum."),
]


@app.command()
def score(
    counts: Annotated[Path, typer.Argument(help="Counts, or a list from Sketch Engine, AntConc or UCS.")],
    measures: Measures = None,
    node: Annotated[str | None, typer.Option(help="The word searched for, if the file does not name it.")] = None,
    f_node: Annotated[int | None, typer.Option(min=1, help="Its frequency, if the file lacks it.")] = None,
    n: Annotated[int | None, typer.Option("--n", min=1, help="The corpus's size, if the file lacks it.")] = None,
    window: Annotated[int | None, typer.Option(min=1, help="AntConc's window: 10 for 5 words each side.")] = None,
    pattern: Annotated[str | None, typer.Option(help="The pattern of every row, such as adj-noun.")] = None,
    node_first: Annotated[bool, typer.Option("--node-first", help="In a UCS file, take l1 as the node.")] = False,
    pooled: Annotated[bool, typer.Option("--pooled", help="Take ranks over all nodes as one list.")] = False,
    out: Out = None,
) -> None:
    """Add association measures to a table of counts."""
    from collolab.core.association import scoring
    from collolab.core.association.counts import import_counts
    from collolab.core.association.layouts import Given
    from collolab.core.association.measures import DEFAULT_MEASURES

    table, notes = import_counts(counts, Given(node, f_node, n, window, pattern, node_first))
    for message in notes:
        note(message)
    emit(scoring.score(table, names(measures) or DEFAULT_MEASURES, pooled), out)
