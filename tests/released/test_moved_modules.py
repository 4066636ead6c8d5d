import importlib

import pytest


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("gaai.course", "Course Lesson Output Result Runs Step load_course run_lessons"),
        ("gaai.course.drift", "compare"),
        ("gaai.steps.views", "aligned table"),
        ("gaai.site.publication", "Publication"),
        ("gaai.site.pinning", "Pinning pin"),
    ],
)
def test_a_module_that_moved_keeps_its_names(module, names):
    assert set(names.split()) <= set(vars(importlib.import_module(module)))


def test_a_module_that_never_was_is_not_found():
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("gaai.course.nothing")
