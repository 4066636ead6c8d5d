"""The engine: find lessons, run their steps, cache, compare and accept."""

from gaai.engine.course import Course, load_course
from gaai.engine.lessons import Lesson
from gaai.engine.results import Output, Result, StepResult
from gaai.engine.runs import Runs, run_lessons

__all__ = ["Course", "Lesson", "Output", "Result", "Runs", "StepResult", "load_course", "run_lessons"]
