import shutil
from pathlib import Path

import pytest

import opwright as ow
from helpers import cli


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    source = Path(__file__).with_name("project")
    return shutil.copytree(source, tmp_path_factory.mktemp("frameworks") / "zoo")


@pytest.fixture
def lib(project):
    """Loaded anew each time, since a test may have given its names to a copy."""
    return ow.load(project, progress=False)


@pytest.fixture(scope="session")
def package(project):
    cli("package", project, "--source-only", "-o", project.parent / "package")
    return project.parent / "package"
