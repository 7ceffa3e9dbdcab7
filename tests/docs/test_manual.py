import os
import re
import sys
from pathlib import Path

import pytest

from docs.run_page import FENCE, RUNNABLE
from helpers import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def has_examples(page):
    return any(language in RUNNABLE for language, *_ in FENCE.findall(page.read_text("utf-8")))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    if "import torch" in page.read_text("utf-8"):
        pytest.importorskip("torch")
        pytest.importorskip("onnxscript")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    follower = Path(__file__).with_name("run_page.py")
    run(sys.executable, follower, page, cwd=tmp_path, env={"PATH": path})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_tour_runs():
    assert "[[1, 2], [3, 4]]" in run(sys.executable, ROOT / "examples" / "tour.py")
