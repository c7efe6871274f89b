"""Surveys and imports with ratings, for the tests that need a database."""

from tests.judgements.examples import file, simulated


def rated_survey(project, is_simulated=False, raters=12, candidates=12, per_rater=12, seed=0):
    from survey import services
    from survey.models import Survey

    ratings = simulated(raters, candidates, per_rater, seed=seed)
    items = ratings.drop_duplicates("item").rename(columns={"item": "phrase"})
    question = {"name": "region", "text": "Where do you live?", "choices": []}
    survey = services.survey_from_items(project, items, lang="en", questions=[question])
    services.record_simulated(survey, ratings)
    survey.raters.update(background={"region": "North"})
    survey.raters.filter(name__regex="[13579]$").update(background={"region": "South"})
    Survey.objects.filter(pk=survey.pk).update(simulated=is_simulated)
    survey.refresh_from_db()
    return survey


def imported(project, *lines):
    from evaluation.gold.imports import confirm_import, start_import

    draft = start_import(project, file(*lines))
    confirm_import(draft)
    return draft
