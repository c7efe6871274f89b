"""How the files in 0.1.0/ were made. They stand for users' data, so they are never made again.

In a checkout of release 0.1.0 (commit 70a1a86): PYTHONPATH=. python THIS_FILE FOLDER
The ratings are made up by the rules in that release's tests/survey/helpers.py.
"""

import json
import sys
from pathlib import Path

from make_site import api, facts_of, post, save_report, save_site, start_study

from survey.models import Survey
from tests.survey.helpers import Visitor


def main(out):
    at = "/api/projects/1"
    start_study(["a", "b", "cc"])
    post(f"{at}/surveys/1/open/")
    post(f"{at}/surveys/2/invitations/", {"names": ["a guest"]})
    survey = Survey.objects.get(pk=1)
    finished = [Visitor(survey).begin().rate() for _ in range(3)]
    midway = Visitor(survey).begin().rate(5)
    save_report()
    post(f"{at}/invitations/", {"invitee": "a colleague"})

    lists = "members invitations corpora extractions surveys gold-standards dictionaries evaluations"
    tables = "corpora/1/documents extractions/1/candidates surveys/1/items surveys/1/ratings surveys/2/invitations"
    tables += " rating-imports/1/ratings gold-standards/1/tables/items gold-standards/3/tables/items"
    tables += " dictionaries/1/entries evaluations/1/metrics"
    facts = facts_of(survey, finished[0], midway) | {
        "answers": {
            path: api.get(f"{at}/{path}/?limit=9999").json()["results"] for path in f"{lists} {tables}".split()
        },
    }
    (out / "facts.json").write_text(json.dumps(facts))
    save_site(out)


main(Path(sys.argv[1]))
