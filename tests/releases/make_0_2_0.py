"""How the files in 0.2.0/ were made. They stand for users' data, so they are never made again.

In a checkout of release 0.2.0 (commit f60b9ce): PYTHONPATH=. python THIS_FILE FOLDER
The ratings are made up by the rules in that release's tests/survey/helpers.py.
"""

import json
import random
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from make_site import api, facts_of, post, save_report, save_site, start_study

from collolab.jobs.models import Job
from survey.models import Survey
from tests.survey.helpers import ADJECTIVES, Visitor
from tests.survey.test_own_phrases import SETS
from tests.survey.test_platforms import PLATFORMS, person


def parsed_corpus():
    """CoNLL-U in which each noun has more adjectives than a top list holds."""
    chance, rows = random.Random(0), []
    adjectives = " ".join(ADJECTIVES.values()).split()
    for noun in [*ADJECTIVES, "road", "house", "letter", "garden", "river", "story"]:
        for adjective in chance.sample(adjectives, 14):
            sentence = f"1\t{adjective}\t{adjective}\tADJ\t_\t_\t2\tamod\t_\t_\n"
            sentence += f"2\t{noun}\t{noun}\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
            rows += [sentence] * chance.randint(3, 12)
    chance.shuffle(rows)
    return "".join(f"# newdoc id = {start}\n" + "".join(rows[start::10]) for start in range(10))


def main(out):
    at = "/api/projects/1"

    def rated(number, raters):
        post(f"{at}/surveys/{number}/open/", {"without_controls": True})
        return [Visitor(Survey.objects.get(pk=number)).begin().rate() for _ in range(raters)]

    ratings = start_study(["a", "b", "cc", "erased"])
    post(f"{at}/rating-imports/1/erase/", {"rater": "erased"})
    post(f"{at}/rating-imports/", file=ratings)  # stays a draft
    post(f"{at}/surveys/2/invitations/", {"names": ["a guest"]})
    finished = rated(1, 3)
    survey = Survey.objects.get(pk=1)
    midway = Visitor(survey).begin().rate(5)
    leaving = Visitor(survey).begin().rate()
    save_report()
    post(f"{at}/surveys/1/raters/{leaving.rater.pk}/erase/")
    post(f"{at}/invitations/", {"invitee": "a colleague"})

    # What 0.1.0 did not have: a researcher's own phrases, answers from the platforms, a plan and its follow-up.
    post(f"{at}/surveys/phrases/", {"name": "Own phrases", "lang": "en"}, file=SETS)
    rated(3, 2)
    post(f"{at}/surveys/", {"extraction": 1, "name": "Elsewhere"})
    rated(4, 0)
    elsewhere, exports = Survey.objects.get(pk=4), {}
    for name, platform in PLATFORMS.items():
        site, careful = platform(elsewhere), person(elsewhere)
        post(f"{at}/surveys/4/answers/", file=site.export([careful] * 2).data.decode())
        exports[name] = site.export([careful] * 3).data.decode()

    post("/api/projects/", {"name": "Planned study", "language": "en"})
    at = "/api/projects/2"
    post(f"{at}/corpora/", {"name": "Parsed"}, files=parsed_corpus())
    post(f"{at}/extractions/", {"corpus": 2, "patterns": ["amod"]})
    post(f"{at}/surveys/", {"extraction": 2, "name": "Planned", "goal": "measures", "budget": 240})
    rated(5, 4)
    post(f"{at}/gold-standards/", {"surveys": [5]})
    post(f"{at}/evaluations/", {"name": "Planned report"})
    post(f"{at}/results/follow-up/")
    assert not Job.objects.exclude(state="done").exists()

    lists = ["members", "invitations", "corpora", "extractions", "surveys", "gold-standards", "evaluations"]
    paths = [f"{project}/{name}" for project in (1, 2) for name in lists]
    paths += ["1/corpora/1/documents", "1/extractions/1/candidates", "1/surveys/2/invitations"]
    paths += ["1/rating-imports/1/ratings", "1/dictionaries", "1/dictionaries/1/entries", "1/evaluations/1/metrics"]
    paths += [f"1/surveys/{number}/{name}" for number in (1, 3, 4) for name in ("items", "ratings")]
    paths += ["1/gold-standards/1/tables/items", "1/gold-standards/3/tables/items", "2/gold-standards/4/tables/items"]
    paths += ["2/extractions/2/candidates", "2/surveys/5/ratings", "2/surveys/6/items", "2/evaluations/2/metrics"]
    facts = facts_of(survey, finished[0], midway) | {
        "fuller_exports": exports,
        "answers": {path: api.get(f"/api/projects/{path}/?limit=9999").json()["results"] for path in paths},
    }
    with ZipFile(out / "facts.zip", "w", ZIP_DEFLATED) as packed:
        packed.writestr("facts.json", json.dumps(facts))
    folders = {"gold": "1/evaluations/1/folder/", "planned": "2/evaluations/2/folder/"}
    folders["ratings"] = folders["gold"] + "?ratings=true"
    for name, path in folders.items():
        (out / f"study-{name}.zip").write_bytes(api.get(f"/api/projects/{path}").content)
    save_site(out)


main(Path(sys.argv[1]))
