import os

import pytest

import opwright as ow


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips", action="store_true", help="fail a test that lacks an optional tool"
    )
    parser.addoption("--fuzz", type=int, default=1, metavar="N", help="fuzz N times as long")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


def _refuse_skip(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"not allowed to skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def fresh_state():
    ow.reset_state()


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
