"""`python -m mrg.plugins.metrics.radeval [PIP OPTIONS]` sets up RadEval's environment."""

import sys

from mrg.plugins.metrics.radeval.environment import set_up
from mrg.sdk import MrgError

try:
    print(f"RadEval is ready in {set_up(sys.argv[1:])}. Each metric downloads its weights when it is first used.")
except MrgError as error:
    sys.exit(f"Error: {error}")
