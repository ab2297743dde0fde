from types import SimpleNamespace

import pytest

import mrg
from tests.support import TINY_THREE_MODULE, read_rows


@pytest.fixture(scope="session")
def three_module_run(phantom, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "three-module"
    return mrg.build("three-module", phantom, out, overrides=TINY_THREE_MODULE, device="cpu", quiet=True)


@pytest.fixture(scope="session")
def visit(phantom):
    """A test patient's second study, as the arguments of `Run.explain`."""
    rows = {row["study_id"]: row for row in read_rows(phantom)}
    now = next(row for name, row in rows.items() if row["split"] == "test" and name.endswith("-2"))
    before = rows[now["study_id"][:-1] + "1"]
    images, earlier = now["images"].split("|"), before["images"].split("|")[0]
    return SimpleNamespace(
        images=images, earlier=earlier, report=before["report"], priors=[(earlier, before["report"])]
    )
