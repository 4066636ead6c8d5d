import pytest

from tests.browsing import published
from tests.conftest import ROOT


@pytest.fixture(scope="package")
def site_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("www")


@pytest.fixture(scope="package")
def site(browser, site_folder):
    with published(ROOT, site_folder) as address:
        yield address
