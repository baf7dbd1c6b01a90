import pytest
from serving import serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Its own calls carry a key, so that they go on working when a browser has spent the link."""
    with serving(tmp_path_factory.mktemp("data")) as running:
        running.token = running.call("POST", "unlock")["key"]
        yield running
