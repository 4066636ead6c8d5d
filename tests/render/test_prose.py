import pytest

from gaai.pages.stash import Stash
from gaai.render.displayed import output_html, output_markdown
from gaai.render.prose import balanced, draw_prose
from tests.throwaway import words


def drawn(markdown):
    stash = Stash()
    return stash.as_html(draw_prose(markdown, stash, str))


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("See https://example.org/a_b.", '<a href="https://example.org/a_b">https://example.org/a_b</a>.'),
        ("www.example.org, and setup.py", "www.example.org</a>, and setup.py"),
        ("- [x] done", 'type="checkbox" checked disabled aria-label="done">done'),
        ("~one~ ~~two~~", "<s>one</s> <s>two</s>"),
        ("> [!TIP]\n> Look", 'class="markdown-alert markdown-alert-tip"'),
        ("```mermaid\nflowchart LR; a --> b\n```", '<pre class="mermaid"><code>flowchart LR; a --&gt; b'),
        ("<h2>Two words</h2>", '## <span id="Two-words"></span>Two words'),
        ('<h1 align="center">A</h1>', '# <span id="A"></span><div align="center">A</div>'),
        ("# <font color=red>A\n\nB", "<font color=red>A</font>\n\n<p>B</p>"),
        ("<!-- <h2>Not yet</h2> -->", "<!-- <h2>Not yet</h2> -->"),
    ],
)
def test_prose_is_read_as_jupyter_reads_it(markdown, html):
    assert html in drawn(markdown)


@pytest.mark.parametrize(
    ("html", "mended"),
    [
        ("<div><b>a</div>b", "<div><b>a</b></div>b"),
        ("a</div><center>b<br>", "a<center>b<br></center>"),
        ("<h1>a<h1>b", "<h1>a</h1>b"),
        ("<h1>a</h2>", "<h1>a</h1>"),
        ("a<!-- <b>", "a<!-- <b>-->"),
        ("<script>'<b>'", "<script>'<b>'</script>"),
        ('<ul><li title="a>b">a<li>b</ul>', '<ul><li title="a>b">a<li>b</ul>'),
    ],
)
def test_a_cell_s_html_stays_in_its_cell(html, mended):
    assert balanced(html) == mended


@pytest.mark.parametrize(
    ("html", "is_framed"),
    [
        ('<style type="text/css">\n</style><table><tr><td>1</table>', False),
        ("<style>td { color: red }</style>", True),
        ('<div style="height: 9px; background: red"></div>', False),
        ('<div style="position: fixed">a</div>', True),
        ("<button>a</button>", True),
        ("<!--isolated--><p>a</p>", True),
        ('<video src="a.mp4" controls></video>', False),
    ],
)
def test_html_gets_a_frame_if_it_would_lose_something(html, is_framed):
    assert ("srcdoc" in output_html(html)) == is_framed


@pytest.mark.parametrize(
    ("attributes", "sandbox"),
    [
        ('src="map.html" sandbox="allow-same-origin"', 'sandbox="allow-scripts" src'),
        ('src="map.html#.pdf"', 'sandbox="allow-scripts" src'),
        ('src="data:text/html,a.pdf"', 'sandbox="allow-scripts" src'),
        ("""src="map.html" title=' src="a.pdf"'""", 'sandbox="allow-scripts" src'),
        ('src="https://example.org/"', 'sandbox="allow-scripts allow-same-origin allow-popups" src'),
        ('src="slides.pdf"', '<iframe title="Output" src'),
    ],
)
def test_a_displayed_frame_can_t_reach_the_page(attributes, sandbox):
    assert sandbox in output_html(f"<iframe {attributes}></iframe>")


def test_displayed_markdown_keeps_its_ticks():
    assert words(output_markdown("- [x] a\n- [ ] b")).split() == ["☑", "a", "☐", "b"]
