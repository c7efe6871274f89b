"""Tags that every template has."""

from typing import Any

from django import forms, template
from django.contrib.humanize.templatetags.humanize import intcomma
from django.forms.utils import flatatt
from django.template import Context
from django.template.defaulttags import CsrfTokenNode, querystring
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.text import slugify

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
def linked(record: Any) -> str:
    """Its name, as a link to its page."""
    return format_html('<a href="{}">{}</a>', record.get_absolute_url(), record)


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


@register.simple_block_tag(takes_context=True, name="form")
def post_form(context: Context, content: str, *route: Any, look: str = "card", **attributes: Any) -> str:
    """A form that posts to its own page, or to `route`. `data_guarded=True` gives it the attribute `data-guarded`."""
    attributes = {name.replace("_", "-"): value for name, value in attributes.items()}
    if route:
        attributes["action"] = href(context, *route)
    if 'type="file"' in content:
        attributes["enctype"] = "multipart/form-data"
    token = CsrfTokenNode().render(context)
    return format_html('<form class="{}" method="post"{}>{}{}</form>', look, flatatt(attributes), token, content)


@register.simple_tag(takes_context=True)
def post(context: Context, label: str, *route: Any, look: str = "small", **query: Any) -> str:
    """A button that changes something, so only editors get it."""
    if not context["project"].can_edit:
        return ""
    content = format_html('<button class="{}">{}</button>', look, label)
    return post_form(context, content, look="", action=href(context, *route, **query))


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


@register.simple_tag
def badge(text: str, style: str = "") -> str:
    """It takes its colour from its text, or from `style`."""
    return format_html('<span class="badge badge-{}">{}</span>', slugify(style or text), text)


@register.simple_block_tag
def capture(content: str) -> str:
    """With `as name`, for a block that a page needs twice."""
    return content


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
def rows(content: str, label: str, look: str = "") -> str:
    """A table that is written out by hand. A keyboard can scroll it."""
    html = '<div class="scroll" tabindex="0" role="group" aria-label="{}"><table class="{}">{}</table></div>'
    return format_html(html, label, look, content)


@register.simple_tag
def hidden(name: str, value: object) -> str:
    return format_html('<input type="hidden" name="{}" value="{}">', name, value)


@register.simple_tag(name="input")
def input_field(name: str, label: str, **attributes: Any) -> str:
    """A field that no form declares."""
    attributes = {"id": name, "name": name} | attributes
    html = '<div class="field"><label for="{}">{}</label><input{}></div>'
    return format_html(html, attributes["id"], label, flatatt(attributes))


@register.simple_block_tag
def select(content: str, name: str, label: str) -> str:
    """The block holds its options."""
    html = '<div class="field"><label for="{0}">{1}</label><select id="{0}" name="{0}">{2}</select></div>'
    return format_html(html, name, label, content)


@register.simple_tag
def option(value: object, label: str, chosen: object = None) -> str:
    return format_html('<option value="{}"{}>{}</option>', value, " selected" if value == chosen else "", label)


@register.simple_tag
def checkbox(name: str, label: str, is_ticked: object, value: object = 1) -> str:
    html = '<label><input type="checkbox" name="{}" value="{}"{}> {}</label>'
    return format_html(html, name, value, " checked" if is_ticked else "", label)
