import sys

from tests.conftest import ROOT
from tests.throwaway import execute


def test_a_lessons_process_and_the_fetch_script_need_the_standard_library_alone():
    code = "from gaai import step; import gaai.runtime.worker, gaai.upstream.fetch"
    finished = execute([sys.executable, "-S", "-c", code], ROOT)
    assert (finished.code, finished.err) == (0, "")
