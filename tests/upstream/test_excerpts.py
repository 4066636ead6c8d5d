import pytest

from gaai.engine import load_course, pinning
from gaai.site.commands import expand_pages


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_lines_that_are_not_utf_8_can_be_linked_to_but_not_shown(course, upstream, encoding):
    (upstream.folder / "old.cs").write_bytes("// café\n".encode(encoding))
    commit = upstream.commit({"decoder.py": 'UNKNOWN = "\ufffd"\n'})
    course.configure(upstream={"repository": upstream.url, "commit": commit})
    course.write(
        "lessons/a.md", '{{ cite("old.cs") }}\n\n{{ excerpt("decoder.py") }}\n\n{{ excerpt("old.cs") }}'
    )
    (problem,) = pinning.pin(load_course(course.root), None, expand_pages, dry_run=True).problems
    assert problem.headline == "lessons/a.md:5: the cited lines of old.cs are not UTF-8 text"
