"""Generated tasks. With ENVTUNE_SEEDS=2000, `make test-slow` plays 2,000 seeds of each level and variant."""

import pytest

pytest.register_assert_rewrite("tests.generated.common")
