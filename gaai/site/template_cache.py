"""Keeping compiled templates between builds, since the theme has many."""

import hashlib
from contextlib import suppress

import jinja2
from jinja2.bccache import Bucket

from gaai.course import Course
from gaai.files import write_if_changed


class TemplateCache(jinja2.BytecodeCache):
    """Jinja checks that a template's source is unchanged; the checksum here makes a damaged file a miss."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._folder = course.root / ".gaai/templates" / jinja2.__version__

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            stored = (self._folder / bucket.key).read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                bucket.bytecode_from_string(stored[32:])

    def dump_bytecode(self, bucket: Bucket) -> None:
        code = bucket.bytecode_to_string()
        with suppress(OSError):
            self._course.scratch()
            write_if_changed(self._folder / bucket.key, hashlib.sha256(code).digest() + code)
