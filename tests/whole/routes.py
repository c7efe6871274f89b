"""Every route of the site, by who may use it. A new route has to be entered here before the tests pass."""

import re
from functools import cache

from django.urls import get_resolver, reverse


def names(prefix, listed):
    return {prefix + name for name in listed.split()}


# Open to anyone, or to anyone who has the secret in the address.
PUBLIC = names("", "login sign_in_link password_reset password_reset_confirm join health shared:report")
PUBLIC |= names("rating:", "run answers withdraw worker") | names("api:", "docs schema")
# About whoever is signed in, and no project.
PERSONAL = names("", "projects logout account password tokens revoke_token sharing")
PERSONAL |= names("api:", "project-list token-list token-detail sharing")

# Within a project. A viewer may GET these.
VIEWABLE = (
    names("", "project members leave_project jobs:job jobs:status")
    | names("collocations:", "corpus corpus_detail candidates extraction word compare pair")
    | names("survey:", "list detail raters items preview print preregistration")
    | names(
        "evaluation:",
        "gold ratings_import dashboard noun disagreements tuning learning preference thresholds text",
    )
    | names("evaluation:", "model")
    | names("evaluation:gold_", "items raters agreement stability groups method")
    | names("evaluation:", "dictionaries dictionary reports report")
    | names("api:", "project-detail member-list member-detail job-list job-detail corpus-collocates corpus-comparison")
    | names("api:corpus-", "list detail documents")
    | names("api:extraction-", "list detail candidates")
    | names("api:pair-", "concordance scores supplements")
    | names("api:survey-", "list detail coverage entries plan printable progress raters ratings item-list item-detail")
    | {"api:survey-preregistration"}
    | names("api:ratings-import-", "list detail matches ratings")
    | names("api:gold-", "list detail group-scores groups rows")
    | names("api:dictionary-", "list detail entries")
    | names("", "evaluation:entries api:entries-list api:judgement-list")
    | names("api:results-", "list correlations curves disagreements learned metrics preferences stability tests")
    | names("api:results-", "glossary model script summary thresholds top-lists tuning unrated")
    | names("api:evaluation-", "list detail folder metrics report")
)
# Within a project, and of no use to a viewer.
RESTRICTED = (
    names("", "project_settings delete_project change_member remove_member revoke_invitation jobs:cancel jobs:retry")
    | names("collocations:", "corpus_delete extract upload_counts extraction_delete")
    | names("survey:", "qr state delete erase item change_items settings invitations wording questions")
    | names("survey:", "open phrases judge judge_list")
    | {"api:survey-phrases", "api:survey-judge"}
    | {"survey:platform", "api:survey-answers", "api:survey-qualtrics", "api:survey-limesurvey"}
    | names("evaluation:gold_", "make refresh revise override use delete")
    | names("evaluation:", "ratings_import_delete follow_up delete_dictionary upload_preview share delete_report")
    | names("api:", "member-invitation-list member-invitation-detail job-cancel job-retry extraction-upload")
    | names("api:corpus-", "annotate preview import install")
    | names("api:survey-", "estimate close copy erase examples invitations open participants pause qr item-redraw")
    | names("api:", "ratings-import-confirm ratings-import-layout gold-override gold-refresh gold-revise")
    | {"evaluation:ratings_import_erase", "api:ratings-import-erase", "api:gold-use"}
    | names("api:", "results-follow-up evaluation-link")
)
IN_PROJECT = VIEWABLE | RESTRICTED
# These take a POST, and leave the study as it is.
VIEWERS_MAY_POST = {"leave_project", "evaluation:text", "survey:preview", "api:corpus-annotate"}

_KINDS = {"survey:": "survey"}
_KINDS |= {
    "ratings_import": "import",
    "ratings-import": "import",
    "item-": "item",
    "word-": "corpus",
    "share": "report",
}
_KINDS |= {"api:evaluation": "report", "invitation": "invitation"}
_KINDS |= {kind: kind for kind in ["corpus", "extraction", "gold", "dictionary", "report", "member", "job", "token"]}
_KINDS |= {"upload_preview": "upload"}
_PAIR = "?node=beard&collocate=thick&pattern=adj-noun"
_QUERIES = {"collocations:word": "?word=beard", "collocations:compare": "?word=beard&other=voice"}
_QUERIES |= {"api:corpus-collocates": "?word=beard", "api:corpus-comparison": "?word=beard&other=voice"}
_QUERIES |= dict.fromkeys(names("api:pair-", "concordance scores supplements") | {"collocations:pair"}, _PAIR)
_QUERIES |= dict.fromkeys(names("api:gold-", "groups group-scores"), "?question=native")


@cache
def all_routes():
    """The names of each route's parts, by the route's name."""
    return dict(_walk(get_resolver().url_patterns, "", ()))


def _walk(patterns, namespace, parts):
    for entry in patterns:
        own = (*parts, *re.findall(r"(\w+)>", str(entry.pattern)))
        if hasattr(entry, "url_patterns"):
            yield from _walk(
                entry.url_patterns, f"{namespace}{entry.namespace}:" if entry.namespace else namespace, own
            )
        else:
            yield f"{namespace}{entry.name}", own


def address(name, ids):
    """The route's address for the objects in `ids`, which the fixture `make_study` returns."""

    def value(part):
        kind = next(kind for sign, kind in _KINDS.items() if sign in name) if part == "pk" else part.removesuffix("_id")
        return "items" if part == "table" else ids[kind]

    query = f"?rater=r{ids['rater']}" if name == "evaluation:gold_override" else _QUERIES.get(name, "")
    return reverse(name, kwargs={part: value(part) for part in all_routes()[name]}) + query
