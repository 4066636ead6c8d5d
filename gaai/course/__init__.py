"""The engine: find lessons, run their steps, cache, compare and accept."""

from gaai.course.course import Course, load_course
from gaai.course.lessons import Lesson
from gaai.course.results import Output, Result, Step
from gaai.course.runs import Runs, run_lessons

__all__ = ["Course", "Lesson", "Output", "Result", "Runs", "Step", "load_course", "run_lessons"]
