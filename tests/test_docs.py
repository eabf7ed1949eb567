import re
import subprocess
import sys

from tests.reference import DOCS, pages


def test_the_reference_pages_match_the_code():
    stale = [path.name for path, text in pages() if path.read_text() != text]
    assert stale == [], "run `uv run python -m tests.reference`"


def test_every_link_between_pages_leads_somewhere():
    broken = [
        f"{page.name}: {target}"
        for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]
        for target in re.findall(r"\]\(([^):#]+\.\w+)[)#]", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_the_python_example_runs(folder, settings):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "python-api.md").read_text(), re.DOTALL)
    folder.rename(folder.with_name("data"))
    done = subprocess.run(
        [sys.executable, "-c", example],
        cwd=folder.parent,
        env=settings.environment(),
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines() == ["[['fruit', '0.40'], ['seed', '0.20']]", "supported"], done
