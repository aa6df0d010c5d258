"""The README's commands work, and its links and the manual's lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_commands_run(banp):
    script = re.findall(r"```sh\n(banp .*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0]
    path = f"{Path(banp.path).parent}:{os.environ['PATH']}"
    output = subprocess.check_output(["sh", "-ec", script], cwd=banp.folder, env={"PATH": path}, text=True)
    assert output.splitlines()[0] == "x,y_mean,y_std,y_q0.05,y_q0.95"
    assert len(output.splitlines()) == 8


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
