"""Finding formulas and drawing them, with KaTeX as the oracle."""

import re

import pytest
from bs4 import BeautifulSoup

from gaai.engine.source import marks
from gaai.engine.source.formulas import mark
from gaai.pages.stash import Stash
from gaai.render.displayed import output_html, output_latex
from gaai.render.maths.page import Formulas
from gaai.render.page import Finishing, add_extensions, finish_page
from gaai.render.prose import notebook_parser
from tests.render import oracle

# Each is read by KaTeX as it is, or as what follows the arrow.
FORMULAS = r"""
\begin{aligned} a &= b + c \\[2pt] d &= e \\ \end{aligned}
\begin{align*} a &= b \nonumber \cr c &= [d] \end{align*}
\begin{equation}\begin{split} a &= b \\ &= c \end{split}\end{equation}
\begin{alignat}{2} a &= b & c &= d \end{alignat}
\begin{aligned}[t] a &= b \end{aligned} → \begin{aligned} a &= b \end{aligned}
\begin{eqnarray} a &=& b \\ c &<& d \end{eqnarray} → \begin{aligned} a &= b \\ c &< d \end{aligned}
\begin{multline} a + b \\ + c \end{multline} → \begin{gathered} a + b \\ + c \end{gathered}
a = b \\ c = d \\ → \begin{gathered} a = b \\ c = d \end{gathered}
a &= b \\ &= d → \begin{aligned} a &= b \\ &= d \end{aligned}
\begin{array}{c|l} \hline a & b \\ \hline c & d \\ \hline \end{array}
\begin{array}{@{}*{2}{c}} a & b \end{array} → \begin{array}{cc} a & b \end{array}
\left[\begin{matrix}1 & x\\\frac{1}{2} & \sqrt[3]{y}\end{matrix}\right]
\begin{bmatrix*}[r] -1 \\ 2 \end{bmatrix*}
\begin{cases} 1 & \text{if $x > 0$ and \textbf{$y$ is odd}} \\ 0 & \mbox{else} \end{cases}
\sum_{\substack{i < n \\ j < m}} \widetilde{ab} \begin{smallmatrix} a \\ b \end{smallmatrix}
\overline{ab} + \underline{c} + \left(x\right)^2 + \bigg(y\bigg)^2
t = \\{5, 15\\} → t = \{5, 15\}
{a \over b} + {n \choose k} + 2^12 + \frac12
{\bf x} {\rm d} {\cal L} {\it ab} \mathbf{Ax} \boldsymbol{\theta_1} \bm{A}
\color{darkblue} a \textcolor{#ff0000}{b} \colorbox{yellow}{c} \text{d \color{red} e} {\Large f}
\textcolor{red!50}{a} \color[rgb]{0,0,1} b → a b
\def\f#1#2{#2^#1} \newcommand{\g}[1]{\f{2}{#1}} \let\h\alpha \g{x} \h
\newcommand{\p}[2][n]{#2_#1} \p{x} \p[k]{y} → x_n y_k
\let\old\vec \renewcommand{\vec}[1]{\old{\mathbf{#1}}} \vec{x} → \vec{\mathbf{x}}
\DeclareMathOperator*{\argmax}{arg\,max} \argmax_x f → \operatorname*{arg\,max}_x f
\mathop{\textrm{minimise~}}_x f + \mathop{\mathrm{max}}\limits_y \operatorname{sin^2} \operatorname{log-sum}
\left< a \right> \big{(} b \big{)} \hspace*{1em} \smash{c} \mathclap{d} u\ \ → \langle a \rangle (b) c d u
\text{a_b & 50% #1} → \text{a\_b \& 50\% \#1}
\displaystyle \operatorname{atan}{\left(x \right)} + \int\limits_{0}^{\infty} e^{- x}\, dx + \left|{y}\right|
\mathtt{\text{<b>}} \left. \frac{d}{d x} f \right|_{\substack{ x=0 }} \cancel{x} \boxed{y}
""".strip().split("\n")


def drawn(*formulas, display=True, **macros):
    page = Formulas(macros)
    html = page.drawn("".join(mark(each, display) for each in formulas))
    assert page.mistakes("a.md", None) == []
    return html


def on_a_page(markdown):
    extensions, options = ["tables", "toc", "attr_list", "abbr", "smarty", "nl2br", "footnotes"], {}
    add_extensions(extensions, options, maths=True)
    return finish_page(markdown, Finishing(Stash(), maths=True), extensions, options)


def in_a_notebook(markdown):
    return Formulas().drawn(notebook_parser().render(markdown))


def tex_in(html):
    found = BeautifulSoup(html, "html.parser").select(".gaai-maths")
    return [" ".join(each["data-tex"].split()) for each in found]


READERS = pytest.mark.parametrize("read", [lambda text: on_a_page(text).html, in_a_notebook])


@pytest.mark.skipif(not oracle.IS_INSTALLED, reason="needs Node and the npm packages (make scripts)")
def test_formulas_have_the_symbols_that_katex_gives_them():
    pairs = [(line.partition("→")[0], line.rpartition("→")[2]) for line in FORMULAS]
    for (tex, _), theirs in zip(pairs, oracle.by_katex([[same, True] for _, same in pairs]), strict=True):
        assert oracle.symbols(drawn(tex)) == oracle.symbols(theirs) != [], tex


def test_the_oracle_tells_a_garbled_formula():
    for right, wrong in [("2^{12}", "2^12"), (r"\mathbf{x}", "x"), (r"a \\ b", "a b"), (r"\frac ab", "ab")]:
        assert oracle.symbols(drawn(right)) != oracle.symbols(drawn(wrong))


@READERS
@pytest.mark.parametrize(
    ("markdown", "formulas"),
    [
        ("$a*b$, $c*d_1$ and 2$\\pi$, $\\sim$5", [r"\(a*b\)", r"\(c*d_1\)", r"\(\pi\)", r"\(\sim\)"]),
        ("From $5 to $6, so $x$ and $ \\alpha $.", [r"\(x\)", r"\( \alpha \)"]),
        ("It is\n$$\na\n+ b\n\n- c\n$$\nhere, $$d$$ too", [r"\[ a + b - c \]", r"\[d\]"]),
        ("> So\n> $$\n> a\n> > b\n> $$", [r"\[ a > b \]"]),
        (
            "- One\n  \\begin{align}\n  a\n  \\end{align}\n- $b$",
            [r"\[\begin{align} a \end{align}\]", r"\(b\)"],
        ),
        ("| $|x|$ | $5 |\n|---|---|\n| $P(a | b)$ | $6 |", [r"\(|x|\)", r"\(P(a | b)\)"]),
        ("<div>$a<b$</div>\n\n$\\text{if $x$}$", [r"\(a<b\)", r"\(\text{if $x$}\)"]),
        ("\\(a^2\\)\n\n\\[\nb_1\n\\]", [r"\(a^2\)", r"\[ b_1 \]"]),
        (r"At \[$a$ minus $2\times b$\] or \($c_1$\)", [r"\(a\)", r"\(2\times b\)", r"\(c_1\)"]),
        ("*[SSE]: errors\n\n$SSE'' -- x$", [r"\(SSE'' -- x\)"]),
    ],
)
def test_formulas_are_found_wherever_they_stand(read, markdown, formulas):
    assert tex_in(read(markdown)) == formulas


@READERS
@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $6, or $5-$10, US$7/CA$9 and 5$ or 6$.",
        "The cost ($) and the price ($), the $ sign and the $ prompt.",
        "%$$\n%a\n%$$",
        "Set $MY_HOME and $MY_PATH. Rated $$ or $$$.",
        "| US$ | CA$ |\n|---|---|\n| $ 5 | $ 6 |\n|$5|$6|",
        "`$x$` and <code>$y$</code>\n\n    $$\n    a<b\n    $$\n\n```\n$z$\n```",
    ],
)
def test_prices_and_code_stay_text(read, text):
    html = read(text)
    assert "gaai-maths" not in html and html.count("$") == text.count("$") and html.isascii()


@READERS
def test_an_attribute_gets_no_mathml(read):
    page = BeautifulSoup(read('![Rate $r$](a.png "$s$") \\$5\\$'), "html.parser")
    assert "r" in page.img["alt"] and page.img["title"] == "$s$" and page.text.strip() == "$5$"
    assert "<" not in page.img["alt"]


def test_a_definition_holds_for_the_page_and_its_headings():
    page = on_a_page("# On $\\R^2$ and $\\frac{a+b}{x_i}$\n\n$\\R$\n\n$$\\newcommand{\\R}{\\mathbb{R}}$$")
    assert page.html.count("<mi>ℝ</mi>") == 2 and page.html.count("<math") == 3
    assert [(each["name"], each["id"]) for each in page.headings] == [
        ("On ℝ² and (a+b)/xᵢ", "on-r2-and-abxi")
    ]


def test_a_command_can_be_redefined_in_terms_of_itself_and_then_again():
    page = r"$\let\old\vec$ $\renewcommand{\vec}[1]{\old{#1_0}}$ $\vec a$ $\def\vec#1{#1}$ $\vec b$"
    found = [oracle.symbols(each) for each in re.findall("<math.*?</math>", on_a_page(page).html)]
    assert found == [oracle.symbols(drawn(each)) for each in (r"\vec{a_0}", "b")]


def test_a_starred_tag_has_no_parentheses():
    assert drawn(r"a \tag*{$<$ b}").endswith('<span class="gaai-tag">&lt;\xa0b</span></span>')


def test_a_colour_of_xcolor_is_drawn_in_a_box_and_in_a_mix_too():
    html = drawn(r"\color{BrickRed} a \fcolorbox{Teal}{BrickRed}{b} \textcolor{BrickRed!50}{c}")
    assert all(each in html for each in ("color:#C43119", "background:#C43119", "#C43119 50%,white"))


def test_rm_ends_the_fonts_of_a_text():
    assert "<mtext>b</mtext>" in drawn(r"\text{\bf a \rm b}")


def test_the_settings_define_commands_as_mathjax_does():
    macros = {"R": r"\mathbb{R}", "norm": r"\|#1\|", "pair": ("(#1,#2)", 2, "0")}
    given = oracle.symbols(drawn(r"\R \norm{x} \pair{1}", **macros))
    assert given == oracle.symbols(drawn(r"\mathbb{R} \|x\| (0,1)"))


def test_a_letter_with_no_bold_form_is_thickened():
    assert [bold for _, _, bold in oracle.symbols(drawn(r"\bm{\mathcal{A}} A"))] == [True, False]


def test_a_label_or_a_tag_numbers_its_row():
    html = drawn(r"\begin{align} a &= b \label{x} \\ &= c \\ &= d \tag{$*$} \end{align}")
    rows = [marks.MARK.search(row) for row in re.findall("<mtr>.*?</mtr>", html)]
    assert [row and (marks.Mark.of(row).label, marks.Mark.of(row).number) for row in rows] == [
        ("x", None),
        None,
        ("", "∗"),
    ]
    assert "(" not in BeautifulSoup(html, "html.parser").text
    assert re.search("</math>.*gaai-target", drawn(r"\begin{split} a \\ b \label{x} \end{split}"))


def test_a_short_rows_number_stands_in_the_last_column():
    rows = BeautifulSoup(drawn(r"\begin{align} a &= b \\ c \label{x} \end{align}"), "html.parser")("mtr")
    assert [len(row("mtd")) for row in rows] == [4, 4] and rows[1]("mtd")[-1].select(".gaai-tag")


@pytest.mark.parametrize(
    ("tex", "named"),
    [
        (r"\fraq{a}{b}", r"\fraq"),
        (r"é \text{é \alpha}", r"\alpha"),
        (r"\begin{tikzcd} a \end{tikzcd}", "tikzcd"),
        (r"\begin{align} a", r"\begin{align} is never closed"),
        (r"a}", "} closes nothing"),
        (r"\left( a", r"\right"),
        (r"50% of x", r"\%"),
        (r"a \tag{\ref{b}}", "can't hold a reference"),
        (r"\def\a{\a\a}\a", r"\a expands without end"),
        (r"\@style{position:fixed} a", r"\@"),
        (r"\color{red;position:fixed} a", "no colour"),
        (r"\color{brickred} a", "brickred is no colour"),
        (r"\colorbox{Bleu}{a}", "Bleu is no colour"),
        (r"\textcolor{red!50!bleu}{a}", "bleu is no colour"),
        (r"\color{red!150} a", "red!150 is no colour"),
        (r"\color{#12345} a", "#12345 is no colour"),
        ("{" * 500 + "}" * 500, "60 groups"),
        (r"\sqrt" * 20_000 + " x", "3,000 commands"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_drawn_is_refused_by_name(tex, named):
    page = Formulas()
    assert "<math" not in page.drawn(mark(tex))
    assert named in page.mistakes("a.md", None)[0].message


@READERS
@pytest.mark.parametrize("markdown", ["$$\na^2", "\\begin{align}\na"])
def test_a_formula_that_is_not_closed_is_not_left_as_text(read, markdown):
    assert "<code>" in read(markdown)


def test_outputs_have_their_formulas_drawn_and_their_data_left_alone():
    table = r"<table><tr><th>$\alpha$</th><td>$5 to $6</td><td>A$AP and Ke$ha</td><td>$x$</td></tr></table>"
    table += r"<p>The pattern \(\d+\)</p>"
    assert tex_in(Formulas().drawn(output_html(table))) == [r"\(\alpha\)", r"\(x\)"]
    frame = BeautifulSoup(output_html(f"<style>th {{color: red}}</style>{table}"), "html.parser").iframe
    assert tex_in(frame["srcdoc"]) == [r"\(\alpha\)", r"\(x\)"]
    assert tex_in(Formulas().drawn(output_latex(r"$\displaystyle x^{2}$"))) == [r"\(\displaystyle x^{2}\)"]
    assert tex_in(Formulas().drawn(output_latex(r"a \\[1em] b"))) == [r"\[a \\[1em] b\]"]


def test_an_accent_over_a_space_stands_alone():
    assert "a ˆb" in drawn(r"\texttt{a \^ \ b}").replace("\xa0", " ")


def test_a_notebooks_faulty_formula_is_told_at_its_own_line(tmp_path):
    (tmp_path / "a.ipynb").write_text('"$5",\n"$$a $ \\\\times b$$"')
    page = Formulas()
    page.drawn(mark(r"a $ \times b", True))
    assert page.mistakes("a.ipynb", str(tmp_path / "a.ipynb"))[0].line == 2
