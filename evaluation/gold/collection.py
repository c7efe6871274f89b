"""How a gold standard's ratings were collected, for a report's methods."""

from functools import partial

from collolab.core.association.measures import label
from collolab.core.base.wording import sentence
from collolab.core.judgements.gold.screening import FAILED, SCREENING
from collolab.core.judgements.gold.standard import BACKGROUND
from evaluation.analysis import Analysis
from evaluation.models import GoldSource, GoldStandard
from survey.models import ELSEWHERE, Stage
from survey.planning import departures

_say = partial(sentence, "collection.txt")


def how_collected(gold: GoldStandard) -> str:
    sources = [_source(gold, source) for source in gold.source_list]
    if len(sources) == 1:
        return sources[0]
    return " ".join([_say("pooled", len(sources)), *dict.fromkeys(sources)])


def _source(gold: GoldStandard, source: GoldSource) -> str:
    """What happened is read from the ratings, since a setting can change later and a platform ignores some."""
    survey = source.survey
    if survey is None:
        return _say("imported")
    chosen = _say("chosen", survey.design, map(label, survey.design.measures if survey.design else ()))
    if survey.simulated:
        return chosen
    if survey.is_for_members:
        return _say("judged", survey, chosen)
    rows, raters = (table[table["rater"].str.startswith(source.prefix)] for table in (gold.rows, gold.table("raters")))
    labels = set(raters["rater"].str.removeprefix(source.prefix))
    elsewhere = survey.raters.filter(entry__in=ELSEWHERE).only("survey", "name", "entry")
    asked = _say(
        "asked",
        survey,
        answers=[f"{rating} ({text})" if text else str(rating) for rating, text in survey.points],
        was_adaptive=rows["reason"].eq("adaptive").any(),
        platforms=sorted({ELSEWHERE[rater.entry] for rater in elsewhere if rater.label in labels}),
        # Someone who was let through to be paid counts if screening is off, or if they were kept by hand.
        counts_ineligible=FAILED in set(raters[~raters["excluded"]].get(BACKGROUND + SCREENING, [])),
    )
    return f"{chosen} {asked}"


def against_plans(analysis: Analysis) -> list[str]:
    """For each source that was preregistered, how the study departed from that."""
    gold, results, told = analysis.gold, analysis.results, []
    assert gold
    counted = set(gold.table("raters").query("not excluded")["rater"])
    done = vars(results.options) | {
        "measures": sorted(map(label, results.comparison.measures)),
        "k": results.comparison.k,
        "method": gold.method,
        "screen": gold.screen,
        "overrides": len(gold.overrides),
        "other_sources": len(gold.source_list) - 1,
        "group": analysis.raters,
    }
    for source in gold.source_list:
        if source.survey and source.survey.preregistration:
            finished = source.survey.raters.filter(stage=Stage.FINISHED)
            raters = sum(source.prefix + rater.label in counted for rater in finished)
            told.append(departures(source.survey, done | {"raters": raters}))
    return told
