"""The gallery of services: what each is about, and one episode of it."""

import gymnasium as gym

from docs.generate.envs import SAMPLE_SEED, short_episode
from envtune_gym.domains.services.loading import builtin_services, find_spec, load_service


def gallery_page() -> str:
    rows, episodes, total = [], [], 0
    for name, split in builtin_services().items():
        file = find_spec(name)
        tools = len(load_service(file)[1].domain.tools)
        reasoning = file.path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# Reasoning: ")
        link = f"../../../envtune_gym/domains/services/specs/{split}/{name}.toml"
        rows.append(f"| [{name}](#{name}) | {split} | [{tools}]({link}) | {reasoning} |")
        env = gym.make("EnvTune/Services-v0", service=name)
        episodes.append(f"## {name}\n\n```text\n{short_episode(env, results=False)}\n```")
        total += tools
    table, gallery = "\n".join(rows), "\n\n".join(episodes)
    return f"""# EnvTune/Services-v0

These {len(rows)} [services](../services.md) have {total} tools. Each count of tools links to its spec.
Each episode below is `envtune play services --set service=NAME --oracle --seed {SAMPLE_SEED}`,
without the results.

| Service | Split | Tools | What has to be reasoned about |
|---|---|---|---|
{table}

{gallery}
"""
