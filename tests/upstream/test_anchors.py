import pytest

from gaai.errors import Mistake
from gaai.upstream.anchors import find_lines
from gaai.upstream.citations import permalink
from gaai.upstream.lock import Anchor

SOURCE = """\
// The class Router routes.
public class Router
{
    private static readonly string[] Words =
    [
        "a",
    ];

    public Router() { }

    public async Task<(int a, int b)> Route(
        string query)
    {
        return Route(query);
    }
    public int Size => Words.Length;
}
def area(
    radius,
):
    return radius

LIMIT = 3
func (r *Reader) Close() error {
}
static int count_lines(char *text) {
}
"""


@pytest.mark.parametrize(
    ("anchor", "lines"),
    [
        ({}, (0, 0)),
        ({"text": "string query"}, (12, 12)),
        ({"text": '"a",\n    ];'}, (6, 7)),
        ({"text": "string query", "through": "}"}, (12, 15)),
        ({"symbol": "Router"}, (2, 17)),
        ({"symbol": "Words"}, (4, 7)),
        ({"symbol": "Route"}, (11, 15)),
        ({"symbol": "Route", "through": "query)"}, (11, 12)),
        ({"symbol": "Size"}, (16, 16)),
        ({"symbol": "area"}, (18, 21)),
        ({"symbol": "LIMIT"}, (23, 23)),
        ({"symbol": "Close"}, (24, 25)),
        ({"symbol": "count_lines"}, (26, 27)),
    ],
)
def test_an_anchor_finds_its_lines(anchor, lines):
    assert find_lines(SOURCE, Anchor("f", **anchor)) == lines


@pytest.mark.parametrize(
    ("anchor", "message"),
    [
        ({"text": "absent"}, "matches nothing"),
        ({"symbol": "query"}, "matches nothing"),
        ({"text": "Words"}, "matches 2 places, on lines 4, 16"),
        ({"text": "LIMIT", "through": "Router"}, "matches nothing after"),
    ],
)
def test_an_anchor_must_match_once(anchor, message):
    with pytest.raises(Mistake, match=message):
        find_lines(SOURCE, Anchor("f", **anchor))


@pytest.mark.parametrize(
    ("repository", "path", "address"),
    [
        ("https://u:secret@github.com/o/r.git", "a b.cs", "https://github.com/o/r/blob/C/a%20b.cs#L2-L4"),
        ("git@github.com:o/r.git", "a.md", "https://github.com/o/r/blob/C/a.md?plain=1#L2-L4"),
        ("ssh://git@gitlab.com:22/o/r", "a.c", "https://gitlab.com/o/r/-/blob/C/a.c#L2-4"),
        (
            "https://gitlab.gnome.org/o/r",
            "a.adoc",
            "https://gitlab.gnome.org/o/r/-/blob/C/a.adoc?plain=1#L2-4",
        ),
        ("salsa.debian.org:o/r.git", "a.c", "https://salsa.debian.org/o/r/-/blob/C/a.c#L2-4"),
        ("https://github.com/python-gitlab/r", "a.c", "https://github.com/python-gitlab/r/blob/C/a.c#L2-L4"),
        ("https://codeberg.org/gitlab/r", "a.c", "https://codeberg.org/gitlab/r/src/commit/C/a.c#L2-L4"),
        (
            "https://codeberg.org/o/r",
            "a.md",
            "https://codeberg.org/o/r/src/commit/C/a.md?display=source#L2-L4",
        ),
        ("https://bitbucket.org/o/r", "a.md", "https://bitbucket.org/o/r/src/C/a.md#lines-2:4"),
        ("https://bitbucket.org.example/o/r", "a.c", "https://bitbucket.org.example/o/r/blob/C/a.c#L2-L4"),
    ],
)
def test_permalinks(repository, path, address):
    assert permalink(repository, "C", path, 2, 4) == address


@pytest.mark.parametrize(
    "ending", ["MD", "markdown", "mdx", "rst", "adoc", "org", "tsv", "ipynb", "svg", "geojson"]
)
def test_lines_of_a_rendered_file_lead_to_its_source(ending):
    assert permalink("https://github.com/o/r", "C", f"a.{ending}", 2, 2).endswith(f".{ending}?plain=1#L2")
    assert permalink("https://github.com/o/r", "C", f"a.{ending}").endswith(f".{ending}")
