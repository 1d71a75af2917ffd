import argparse
import sys

from envtune_gym.suites.bfcl.data import find_wheel
from tests.suites.bfcl.differential.check import check
from tests.suites.bfcl.differential.upstream import Upstream

parser = argparse.ArgumentParser(description="Compare our BFCL verdicts, results and states with upstream's.")
parser.add_argument("mutations", type=int, nargs="?", default=20_000)
parser.add_argument("--first-seed", type=int, default=0)
arguments = parser.parse_args()

report = check(Upstream(find_wheel()), range(arguments.first_seed, arguments.first_seed + arguments.mutations))
print(f"Verdicts agree on {report.agreement:.3%} of {report.verdicts.total()}")
print("By (ours, upstream's):", dict(report.verdicts))
print(f"{report.equal_calls.total()} equal calls, of {len({tool for tool, _ in report.equal_calls})} tools")
print(
    "Equal only in failures:",
    [tool for tool, _ in report.equal_calls if (tool, True) not in report.equal_calls],
)
for title, counts in (("Verdicts", report.disagreements), ("Results or states", report.differences)):
    print(f"{title} that differ:", *(f"{n:6} {cause}" for cause, n in counts.most_common()), sep="\n")
print(f"Unexplained: {len(report.unexplained)}", *report.unexplained, sep="\n")
sys.exit(bool(report.unexplained) or report.agreement < 0.998)
