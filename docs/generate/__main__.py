from pathlib import Path

from docs.generate import pages

for name, text in pages().items():
    path = Path(__file__).parents[1] / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
