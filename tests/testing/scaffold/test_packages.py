"""A new package of each kind, installed and used."""

import pytest

from mrg.core.registry.discovery import KINDS
from mrg.testing.scaffold import Names, choose_names, write_package
from tests.testing.scaffold.packages import check_build, check_own_tests, install_test_and_build

# Awkward on purpose: a leading digit, keywords of Python and of YAML, a module, and the name of a base class.
NAMES = dict(
    zip(
        KINDS,
        "3d-cnn class token no My_Nearest best if json text 1e3 007 null re on".split(),  # noqa: SIM905
        strict=True,
    )
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, phantom):
    """A folder with each kind's package, the report of their tests, and a run of each one's recipe."""
    folder, recipes = tmp_path_factory.mktemp("packages"), {}
    for kind, name in NAMES.items():
        names = choose_names(kind, name)
        write_package(names, folder / kind)
        recipes[kind] = names.recipe
    install_test_and_build(folder, recipes, phantom)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_its_own_tests_pass_untouched(folder, kind):
    check_own_tests(folder, kind)


@pytest.mark.parametrize("kind", KINDS)
def test_its_recipe_builds_and_uses_it(folder, kind):
    check_build(folder, kind, NAMES[kind], Names(kind, NAMES[kind]).distribution)
