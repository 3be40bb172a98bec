"""The report as one HTML page that needs nothing else."""

import functools

from jinja2 import Environment, PackageLoader, StrictUndefined

from think_cycle.core.session import Session
from think_cycle.reports.escapes import visible
from think_cycle.reports.markdown import markdown


@functools.cache
def _environment() -> Environment:
    return Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)


def page(session: Session, *, diagram: bool = True) -> str:
    text = visible(markdown(session, diagram=diagram))
    return _environment().get_template("report.html").render(title=visible(session.title), text=text)
