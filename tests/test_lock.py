"""The lock is read as constraints, so a library that it leaves out would be installed at any version."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
FOR_USERS = [
    *PYPROJECT["build-system"]["requires"],
    *PYPROJECT["project"]["dependencies"],
    *(line for extra, lines in EXTRAS.items() if extra != "dev" for line in lines),
]


def test_the_lock_holds_every_dependency_within_its_range():
    lines = (ROOT / "requirements-lock.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    unlocked = [
        str(wanted)
        for wanted in map(Requirement, FOR_USERS + EXTRAS["dev"])
        if wanted.name != "fewmask"
        and not any(
            pin.name == wanted.name and exact.version in wanted.specifier
            for pin in pins
            for exact in pin.specifier
        )
    ]
    assert not unlocked, "Run `make lock`."


def test_no_range_admits_releases_that_were_never_tested():
    assert not [line for line in FOR_USERS if "<" not in str(Requirement(line).specifier)]
