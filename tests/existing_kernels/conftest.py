import pytest


@pytest.fixture(scope="module", autouse=True)
def _private_build_cache(tmp_path_factory):
    """Bare kernels are built in the user's cache, which tests must not fill."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
