"""Generated tasks. ENVTUNE_SEEDS=2000 runs the oracle on that many seeds of every level and variant."""

import pytest

pytest.register_assert_rewrite("tests.generated.standard")
