"""Most targets are ratios, measured in one run. The run ends with a table of them."""

from time import perf_counter

import pytest

from tests.conftest import bfcl_wheel, env_id, tau2_data  # noqa: F401


@pytest.fixture
def target(record_property):
    """Record a figure, and fail unless it is within its bound."""

    def check(what, value, at_least=None, at_most=None):
        met = value >= at_least if at_most is None else value <= at_most
        bound = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
        record_property("figure", f"{what:<66}{value:>8.3g}  {bound:<14}{'met' if met else 'MISSED'}")
        assert met, f"{what}: {value:.3g}, and the target is {bound}"

    return check


@pytest.fixture
def figure(record_property):
    """Record a figure that has no target."""
    return lambda what, value: record_property("figure", f"{what:<66}{value:>8.6g}")


@pytest.fixture
def versus(benchmark):
    """Time `work` and `other` in turns, so that a slow spell hits both. Return the best time of each."""

    def race(work, other, rounds=5, prepare=lambda: None):
        times = []

        def time_the_other():
            prepare()
            start = perf_counter()
            other()
            times.append(perf_counter() - start)
            prepare()

        benchmark.pedantic(work, setup=time_the_other, rounds=rounds)
        if benchmark.disabled:
            pytest.skip("A ratio needs the timer, which is disabled.")
        return benchmark.stats["min"], min(times)

    return race


def pytest_terminal_summary(terminalreporter):
    reports = [
        r for group in terminalreporter.stats.values() for r in group if getattr(r, "when", "") == "call"
    ]
    terminalreporter.section("figures and targets")
    for report in sorted(reports, key=lambda report: report.start):
        for _, line in report.user_properties:
            terminalreporter.line(line)
