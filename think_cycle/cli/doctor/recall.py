"""Whether the model for recall by meaning loads."""

from think_cycle.cli.doctor.findings import Findings
from think_cycle.installation import how_to_add
from think_cycle.service.search.semantic import LACKS_EXTRA, ModelUnavailable, Semantic
from think_cycle.settings import load_settings


def examine(project: str) -> Findings:
    if model := load_settings().recall_model:
        try:
            Semantic(model).wait()
        except ModelUnavailable as unavailable:
            why = str(unavailable)
            yield "warn", f"{why}; {how_to_add('semantic')}" if why.endswith(LACKS_EXTRA) else why
        else:
            yield "ok", f"{model} loads"
