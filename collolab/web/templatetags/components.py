"""Tags that every template has."""

from typing import Any

from django import forms, template
from django.contrib.humanize.templatetags.humanize import intcomma
from django.template import Context
from django.template.defaulttags import querystring
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from collolab.core.base.wording import counted
from collolab.core.charts.style import Figure
from collolab.core.linguistics.patterns import pattern_named
from collolab.core.study.sections import Plot, Section
from collolab.web.addresses import is_local
from collolab.web.tables import Table

register = template.Library()
register.filter(is_local)
register.filter(counted)


@register.filter
def pattern_label(name: str) -> str:
    """Such as "Modifier + noun" for amod."""
    return pattern_named(name).label


@register.filter
def current(one: object, shown: object) -> str:
    """Marks the link to what is on show: `<a href="…"{{ name|current:node }}>`."""
    return mark_safe(' aria-current="page"' if one == shown else "")


@register.simple_tag(takes_context=True)
def href(context: Context, route: str, *parts: object, query: Any = None, **more: object) -> str:
    """The address of a page of the project. Its parameters are the dict `query`, and any further keywords."""
    return context["project"].url(route, *parts, **dict(query or {}, **more))


@register.simple_tag(takes_context=True)
def link(context: Context, label: str, *route: Any, look: str = "", **query: Any) -> str:
    return format_html('<a class="{}" href="{}">{}</a>', look, href(context, *route, **query), label)


@register.simple_tag(takes_context=True)
def button(context: Context, *arguments: Any, look: str = "", **query: Any) -> str:
    return link(context, *arguments, look=f"button {look}", **query)


@register.simple_tag(takes_context=True)
def tab(context: Context, label: str, route: str, *parts: object, shown: str = "", **query: Any) -> str:
    """It is marked on its route's own page, or where `shown` names that route."""
    mark = current(route, shown or context["request"].resolver_match.view_name)
    return format_html('<a href="{}"{}>{}</a>', href(context, route, *parts, **query), mark, label)


@register.inclusion_tag("parts/post.html", takes_context=True)
def post(context: Context, label: str, *route: Any, look: str = "small", **query: Any) -> dict[str, Any]:
    """A button that changes something, so only editors get it."""
    return {"label": label, "look": look, "action": context["project"].can_edit and href(context, *route, **query)}


@register.simple_tag(takes_context=True)
def downloads(context: Context, name: str) -> str:
    """Links to what `pages.page` offers under that name."""
    addresses = (querystring(context, download=f"{name}.{ending}") for ending in ("csv", "xlsx"))
    return format_html('<a href="{}" download>CSV</a> <a href="{}" download>Excel</a>', *addresses)


@register.simple_tag
def fields(form: forms.BaseForm, names: str) -> str:
    """Those of these fields that the form has, each with its label, help and errors."""
    return mark_safe("".join(form[name].as_field_group() for name in names.split() if name in form.fields))


@register.simple_tag
def stat(label: str, figure: Any, note: str = "") -> str:
    """One of the key figures in a `<dl class="stats">`."""
    return format_html("<div><dt>{}</dt><dd>{} <small>{}</small></dd></div>", label, intcomma(figure), note)


@register.simple_tag
def notice(text: object, level: str = "") -> str:
    """Nothing, if there is no text. A warning or an error is read out at once."""
    if not text:
        return ""
    return format_html('<p class="notice {}" role="{}">{}</p>', level, "alert" if level else "status", text)


@register.simple_block_tag
def heading(content: str, title: str, lead: str = "") -> str:
    """A page's title. The block holds its buttons."""
    return render_to_string("parts/heading.html", {"title": title, "lead": lead, "actions": mark_safe(content.strip())})


def _language(context: Context) -> str:
    return getattr(context.get("project"), "language", "")


@register.simple_tag(takes_context=True)
def table(context: Context, table: Table) -> str:
    return table.html(context, _language(context))


@register.inclusion_tag("parts/card.html", takes_context=True)
def card(context: Context, shown: Table, intro: str = "", title: str = "") -> dict[str, Any]:
    """A table in a card of its own, by default under its caption."""
    return {"title": title or shown.caption, "intro": intro, "table": table(context, shown)}


@register.simple_tag(takes_context=True)
def chart(context: Context, figure: Figure, name: str, description: str) -> str:
    """`name` names the downloaded picture, and `description` is the caption, read out in the chart's place."""
    return Plot(name, description, figure).html(bool(context.get("simulated")), static("plotly/plotly.min.js"))


@register.simple_tag(takes_context=True)
def section(context: Context, section: Section, tables: dict[str, Table]) -> str:
    """A folded section stands open while one of its tables is sorted or paged."""
    in_use = {parameter.rpartition("-")[0] for parameter in context["request"].GET}
    return section.html(
        lambda sheet: table(context, tables[sheet.name]),
        lambda plot: chart(context, plot.figure, plot.name, plot.caption),
        is_open=bool(in_use & set(tables)),
    )


@register.simple_tag(takes_context=True)
def phrase(context: Context, text: str) -> str:
    """Words of the study's language, followed by their gloss if the project has one."""
    gloss = getattr(context.get("project"), "glosses", {}).get(text)
    words = format_html('<bdi class="phrase" lang="{}">{}</bdi>', _language(context), text)
    return format_html('{} <span class="gloss" lang="en">‘{}’</span>', words, gloss) if gloss else words


@register.simple_block_tag
def select(content: str, name: str, label: str) -> str:
    """A field that no form declares. The block holds its options."""
    html = '<div class="field"><label for="{0}">{1}</label><select id="{0}" name="{0}">{2}</select></div>'
    return format_html(html, name, label, content)


@register.simple_tag
def option(value: object, label: str, chosen: object = None) -> str:
    return format_html('<option value="{}"{}>{}</option>', value, " selected" if value == chosen else "", label)


@register.simple_tag
def checkbox(name: str, label: str, is_ticked: object, value: object = 1) -> str:
    html = '<label><input type="checkbox" name="{}" value="{}"{}> {}</label>'
    return format_html(html, name, value, " checked" if is_ticked else "", label)
