from collections import Counter
from typing import ClassVar

import pytest

from tests.generated import (
    leakage,
    provenance,
    test_filesystem,
    test_math,
    test_messaging,
    test_ticketing,
    test_trading,
    test_vehicle,
)
from tests.generated.common import CommonTests

# The classes with exceptions of their own. Imported by name, they would be collected here again.
PARTS = [
    test_filesystem.TestFileSystem(),
    test_math.TestMath(),
    test_messaging.TestMessaging(),
    test_ticketing.TestTicketing(),
    test_trading.TestTrading(),
    test_vehicle.TestVehicle(),
]


class TestMixed(CommonTests):
    name = "Mixed"
    unused_tools: ClassVar = {tool: why for part in PARTS for tool, why in part.unused_tools.items()}
    unchecked_parameters: ClassVar = {
        parameter: why for part in PARTS for parameter, why in part.unchecked_parameters.items()
    }

    def order_matters(self, tools):
        return any(part.order_matters(tools) for part in PARTS)

    @pytest.mark.parametrize("level", [1, 2, 3])
    def test_a_result_of_one_domain_feeds_a_call_of_the_other(self, level):
        fed = 0
        for task in self.tasks(100, level=level):
            owners = {tool: domain.name for domain in task.world.domains for tool in domain.tools}
            assert len({owners[call.name] for turn in task.turns for call in turn.calls}) == 2, task.id
            fed += any(argument.domains - {owners[argument.tool]} for argument in provenance.trace(task))
        assert fed >= 90  # a small number is at times in a request too, by chance

    @pytest.mark.slow
    def test_wording_does_not_predict_a_missing_value(self):
        assert leakage.classifier(self.name, 300)[0] < 0.75

    @pytest.mark.slow
    def test_every_pair_of_domains_comes_up(self):
        pairs = Counter(frozenset(domain.name for domain in task.world.domains) for task in self.tasks(2000))
        assert len(pairs) == 28
        assert min(pairs.values()) > 20
