from pathlib import Path

import pytest

import rowshunt

IN_FLORIDA = """<condition>
  <negated>N</negated><leftvalue>State</leftvalue><function>=</function>
  <value><name>constant</name><type>String</type><text>FL</text><isnull>N</isnull></value>
</condition>"""


@pytest.fixture
def orders() -> list[dict[str, object]]:
    """The fourth row fails `costly` but matches `california`, and the fifth matches nothing."""
    return [
        {"n": 0, "State": "CA", "ID": 7, "total": 50.0, "items": 2},
        {"n": 1, "State": "FL", "ID": None, "total": 5.0, "items": 1},
        {"n": 2, "State": "NY", "ID": 500, "total": 90.0, "items": 3},
        {"n": 3, "State": "CA", "ID": 300, "total": 10.0, "items": 0},
        {"n": 4, "State": None, "ID": 200, "total": None, "items": 1},
    ]


@pytest.fixture
def router() -> rowshunt.Router:
    """SQL, Hop XML, a Python function, and a condition that can fail."""
    streams = {
        "california": "State like 'CA'",
        "no id": "ID is NULL",
        "florida": IN_FLORIDA,
        "vip": "is_vip(ID)",
        "costly": "total / items > 20",
    }
    # Engines ship a lambda by value, so their workers need not import this file.
    vip = rowshunt.Function(lambda id: id is not None and id < 100, ["bigint"], "boolean")
    return rowshunt.Router(streams, functions={"is_vip": vip})


@pytest.fixture
def expected() -> dict[str, list[int]]:
    """The `n` of the orders that `router` sends to each output."""
    return {
        "california": [0, 3],
        "no id": [1],
        "florida": [1],
        "vip": [0],
        "costly": [0, 2],
        "default": [4],
        "failed": [3],
    }


@pytest.fixture
def run_example(router):
    """Runs the manual's example under a heading, with some names given."""

    def run(heading, **names):
        page = (Path(__file__).parents[3] / "docs" / "python.md").read_text()
        example = page.split(f"### {heading}\n")[1].split("```")[1].removeprefix("python")
        exec(example, {"rowshunt": rowshunt, "router": router, **names})

    return run
