"""Charts whose HTML keeps names as text.

Altair pastes a chart's JSON into a script as it is, where `</script>` in a name would end the
script and start markup. These subclasses write the same JSON with such characters escaped.
"""

import json
from typing import TYPE_CHECKING, Any, TypeVar

import altair as alt

# The notebook renderers that write HTML. The others hand on the JSON as data.
HTML_RENDERERS = ("default", "html", "browser", "colab", "kaggle", "olli", "zeppelin")
ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&"}

AnyChart = TypeVar("AnyChart", bound=alt.TopLevelMixin)

# Altair takes each direct subclass of TopLevelMixin for a kind of chart, so this is not one.
if TYPE_CHECKING:
    _Base = alt.TopLevelMixin
else:
    _Base = object


class _ScriptSafeEncoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return super().encode(o).translate(ESCAPES)


def _escaping(options: dict[str, Any]) -> dict[str, Any]:
    return options | {"json_kwds": {"cls": _ScriptSafeEncoder, **(options.get("json_kwds") or {})}}


class _SafeHtml(_Base):
    def to_html(self, *args: Any, **options: Any) -> str:
        return super().to_html(*args, **_escaping(options))

    def save(self, *args: Any, **options: Any) -> None:
        super().save(*args, **_escaping(options))

    def _repr_mimebundle_(self, *args: Any, **options: Any) -> Any:
        if alt.renderers.active not in HTML_RENDERERS:
            return super()._repr_mimebundle_(*args, **options)
        with alt.renderers.enable(**_escaping(alt.renderers.options)):
            return super()._repr_mimebundle_(*args, **options)


class Chart(_SafeHtml, alt.Chart): ...


class LayerChart(_SafeHtml, alt.LayerChart): ...


class FacetChart(_SafeHtml, alt.FacetChart): ...


class HConcatChart(_SafeHtml, alt.HConcatChart): ...


class VConcatChart(_SafeHtml, alt.VConcatChart): ...


class ConcatChart(_SafeHtml, alt.ConcatChart): ...


def with_safe_html(chart: AnyChart) -> AnyChart:
    """A copy of `chart` whose `to_html`, `save` and notebook display escape its text."""
    copy: AnyChart = chart.copy(deep=False)
    if not isinstance(copy, _SafeHtml):
        safe = next(kind for kind in _SafeHtml.__subclasses__() if issubclass(kind, type(chart)))
        # Altair's own __setattr__ would make this a property of the chart.
        object.__setattr__(copy, "__class__", safe)
    return copy
