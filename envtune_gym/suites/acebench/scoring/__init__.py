"""ACEBench's two metrics. Each has an official form and a strict one."""
