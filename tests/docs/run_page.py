"""Follows a page of the manual from top to bottom, in the current folder.

A fence with title="path" or append="path" writes that file. Of the others, `python` and `pycon`
share one namespace, `sh` must succeed, and the rest are not run.
"""

import doctest
import re
import subprocess
import sys
from pathlib import Path

FENCE = re.compile(r'^```(\w+)(?: (title|append)="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
RUNNABLE = ("python", "pycon", "sh")


def follow(page):
    namespace = {"__name__": "__page__"}
    for language, action, path, code in FENCE.findall(page.read_text("utf-8")):
        if action:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            with open(path, "w" if action == "title" else "a", encoding="utf-8") as file:
                file.write(code)
        elif language == "python":
            exec(code, namespace)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(code, namespace, page.name, None, 0)
            if doctest.DocTestRunner().run(session, clear_globs=False).failed:
                sys.exit(1)
            namespace = session.globs
        elif language == "sh":
            subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True)


if __name__ == "__main__":
    follow(Path(sys.argv[1]))
