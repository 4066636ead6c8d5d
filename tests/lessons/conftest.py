import shutil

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


@pytest.fixture
def copy(tmp_path):
    for name in ("docs", "lessons", "expected", "recordings", "views"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("mkdocs.yml", "gaai.lock"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path
