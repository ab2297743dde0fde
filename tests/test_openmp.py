import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("own", "expected"), [({}, "3000"), ({"GOMP_SPINCOUNT": "7"}, "7"), ({"OMP_WAIT_POLICY": "active"}, "None")]
)
def test_importing_mrg_limits_spinning_before_torch_loads_unless_the_user_has_chosen(own, expected):
    others = {name: value for name, value in os.environ.items() if name not in ("GOMP_SPINCOUNT", "OMP_WAIT_POLICY")}
    program = "import os, sys, mrg; print(os.environ.get('GOMP_SPINCOUNT'), 'torch' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program], env=others | own, text=True)
    assert printed.split() == [expected, "False"]
