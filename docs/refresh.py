"""Copy generated tables into the manual: `make docs`.

A page includes a file between the lines `<!-- results/name.md -->` and `<!-- end -->`. Other pages
may be named as arguments: `make ship` names the model cards, which change only with their weights.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
INCLUDE = re.compile(r"(<!-- (\S+\.md) -->\n).*?(<!-- end -->)", re.DOTALL)


def refreshed(page: Path) -> str:
    def table(found: re.Match[str]) -> str:
        return f"{found[1]}\n{(ROOT / found[2]).read_text(encoding='utf-8')}\n{found[3]}"

    return INCLUDE.sub(table, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or PAGES:
        page.write_text(refreshed(page), encoding="utf-8", newline="\n")
