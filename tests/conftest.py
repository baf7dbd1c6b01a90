import os
from pathlib import Path

import pytest
from hypothesis import settings

import utterlab

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Prepare models afresh, so that a stale graph cannot pass. While working, keep them in UTTERLAB_TEST_CACHE."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ["UTTERLAB_CACHE"] = os.environ.get("UTTERLAB_TEST_CACHE") or str(shared / "cache")


@pytest.fixture(scope="session")
def data():
    """Real recordings, which may not be shipped. CONTRIBUTING.md lists them."""
    folder = Path(os.environ.get("UTTERLAB_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real recordings: set UTTERLAB_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return utterlab.demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def cohort(demo):
    """Eight synthetic speakers with twelve sentences each."""
    return demo.out / "synthetic-cohort"


@pytest.fixture(scope="session")
def healthy(cohort):
    return cohort / "control-2"


@pytest.fixture(scope="session")
def slurred(cohort):
    return cohort / "moderate"
