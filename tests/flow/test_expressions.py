import pytest

from dialogue_apps.flow.expressions import ExpressionError, condition, template


@pytest.mark.parametrize(
    ("source", "values", "text"),
    [
        ("Hello {{ name | default: 'there' }}", {}, "Hello there"),
        ("{{ day | spoken }}", {"day": "2030-03-15"}, "Friday, March 15"),
        (
            "{{ day | spoken }}",
            {"day": "1980-03-15", "now": "2030-01-01T10:00"},
            "Saturday, March 15, 1980",
        ),
        ("{{ wait | spoken: 'duration' }}", {"wait": 5_400}, "1 hour 30 minutes"),
        ("{{ day | date: '%d/%m' }}", {"day": "2030-03-15"}, "15/03"),
        ("{{ at | date: '%Hh%M' }}", {"at": "09:05"}, "09h05"),
        ("{{ day | spoken }}", {"day": None}, ""),
        ("{% for x in xs %}{{ x.n }};{% endfor %}", {"xs": [{"n": 1}, {"n": 2}]}, "1;2;"),
        ("{{ said }}", {"said": "{{ pin }}", "pin": "1234"}, "{{ pin }}"),
        ("{{ said.__class__ }}{{ said.upper }}", {"said": "hi"}, ""),
        ("{{ now }}", {"now": "2030-03-15T10:00"}, "2030-03-15T10:00"),
    ],
)
def test_it_renders(source, values, text):
    assert template(source).render(values) == text


@pytest.mark.parametrize(
    ("source", "holds"),
    [("n > 2 and not ok", True), ("unset > 2", False), ("ok or (n == 3 and unset == nil)", True)],
)
def test_it_decides(source, holds):
    assert condition(source).holds({"n": 3, "ok": False}) is holds


@pytest.mark.parametrize(
    "source",
    [
        "{% include 'secret.key' %}",
        "{% render 'secret.key' %}",
        "{% for i in (1..999999999) %}x{% endfor %}",
        "{{ (1..999999999) | join }}",
        "{{ 'now' | date: '%s' }}",
        "{{ 'aaaaaaaaaa'" + " | replace: 'a', 'aaaaaaaaaa'" * 12 + " }}",
        "{% assign n = 99999 %}" + "{% assign n = n | times: n %}" * 40,
        "{% for a in xs %}{% for b in xs %}{% for c in xs %}{% endfor %}{% endfor %}{% endfor %}",
        "{% if " + "(" * 5_000 + "true" + ")" * 5_000 + " %}{% endif %}",
        "{{ 1 | divided_by: 0 }}",
    ],
    ids=lambda source: source[:30],
)
def test_a_template_cannot_read_files_or_the_clock_or_run_away(source):
    with pytest.raises(ExpressionError):
        template(source).render({"xs": list(range(500))})
