"""Which variables must stay out of the call log."""

from collections.abc import Mapping, Sequence

from dialogue_apps.flow.expressions import template
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.variants import Variant


def sensitive_variables(flow: Flow, variants: Mapping[str, Sequence[Variant]]) -> frozenset[str]:
    """Those marked sensitive, and those that are set or picked from them."""
    sensitive = {name for name, variable in flow.variables.items() if variable.sensitive}
    assignments = [
        (name, template(source, flow.language).reads)
        for options in variants.values()
        for variant in options
        for name, source in variant.does.set.items()
        if source
    ]
    assignments += [
        (does.into, frozenset({does.read_out}))
        for options in variants.values()
        for variant in options
        if (does := variant.does).into and does.read_out
    ]
    while derived := {name for name, reads in assignments if reads & sensitive} - sensitive:
        sensitive |= derived
    return frozenset(sensitive)
