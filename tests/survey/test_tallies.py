import random
from datetime import timedelta

from django.db.models import F

from survey import runs, tallies
from survey.models import Answer, Rater
from tests.survey.helpers import Visitor


def recounted(survey):
    found = {}
    for answer in Answer.objects.filter(position__gt=0, rater__failed_controls=False).select_related("rater"):
        ratings, unknown, adaptive, total, reserved = found.get(answer.item_id, tallies.UNTOUCHED)
        if not answer.version:
            reserved += answer.rater.last_seen >= survey.presence_cutoff()
        elif answer.rating is None:
            unknown += 1
        else:
            ratings, total = ratings + 1, total + answer.rating
        found[answer.item_id] = [ratings, unknown, adaptive, total, reserved]
    return {item: load for item, load in found.items() if any(load)}


def test_the_tally_equals_a_recount_whoever_finishes_leaves_returns_corrects_or_withdraws(survey):
    rng, visitors = random.Random(1), [Visitor(survey).begin()]
    for version in range(2, 70):
        visitor = rng.choice(visitors)
        match rng.choice(["start", "start", "leave", "answer", "answer", "finish", "careless", "withdraw"]):
            case "start":
                visitors.append(Visitor(survey).begin())
            case "leave":
                Rater.objects.update(last_seen=F("last_seen") - timedelta(hours=1))
            case "answer":
                visitor.send(rng.randint(1, 18), rng.choice([None, 1, 5]), version)
            case "finish":
                visitor.rate()
            case "careless":
                visitor.rate(by_role={"anchor": 1, "distractor": 5})
            case "withdraw":
                runs.withdraw(visitor.rater)
        assert {item: load for item, load in tallies.loads(survey).items() if any(load)} == recounted(survey)
    Rater.objects.update(last_seen=F("last_seen") - timedelta(hours=1))
    newcomer = Visitor(survey).begin().rater
    assert set(Answer.objects.filter(rater__tallied=False).values_list("rater", flat=True)) == {newcomer.pk}
