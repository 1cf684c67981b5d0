import pytest

from symbayes.notation import tree as t
from symbayes.notation.composing import call, product, summed
from symbayes.notation.latex import LatexPrinter, escape, latex
from symbayes.notation.mathml import mathml
from symbayes.notation.text_reader import read_formula
from symbayes.notation.unicode import unicode

A, B, C, X = map(t.Name, "abcx")
HALF = t.Fraction(t.ONE, t.TWO)


@pytest.mark.parametrize(
    ("typed", "plain", "tex"),
    [
        ("a - (b - c)", "a − (b − c)", "a-(b-c)"),
        ("(a + b)/c", "(a + b)/c", r"\frac{a+b}{c}"),
        ("a/(b*c)", "a/(bc)", r"\frac{a}{b c}"),
        ("(a/b)^c", "(a/b)^c", r"\left(\frac{a}{b}\right)^c"),
        ("x^(a/2)", "x^(a/2)", "x^{a/2}"),
        ("(-a)^2", "(−a)²", "(-a)^2"),
        ("(a + 1)!", "(a + 1)!", "(a+1)!"),
        ("mu_0 + y_new", "μ₀ + y\u0303", r"\mu_0+\tilde{y}"),
        ("1.5e-7", "1.5 × 10⁻⁷", r"1.5 \times 10^{-7}"),
    ],
)
def test_typed_formulas(typed, plain, tex):
    node = read_formula(typed, ("a", "b", "c", "x"))
    assert (unicode(node), latex(node)) == (plain, tex)


@pytest.mark.parametrize(
    ("node", "plain"),
    [
        (t.Fraction(t.Product((A, B), dotted=True), C), "(a · b)/c"),
        (t.Product((t.Fraction(t.TWO, t.Sum((A, t.TWO))), HALF), True), "2/(a + 2) · (1/2)"),
        (t.Fraction(t.Product((X, t.Sum((X, t.ONE)))), C), "x(x + 1)/c"),
        (t.Sum((t.Sum((A, t.ONE)), t.Neg(t.ONE))), "(a + 1) − 1"),
        (t.Sum((t.Tinted("data", t.Sum((A, B))), t.Neg(t.ONE))), "a + b − 1"),
        (
            t.Product((A, t.Cases(((B, t.relate(X, ">", t.ZERO)), (C, None))))),
            "a(b if x > 0;  c otherwise)",
        ),
        (t.Big("sum", X, X, t.ONE, t.TWO), "Σ[x = 1, …, 2] x"),
        (t.Derivative(A, X), "da/dx"),
        (t.Power(t.Name("X"), t.Name("T")), "Xᵀ"),
    ],
)
def test_one_line_has_one_reading(node, plain):
    assert unicode(node) == plain


def test_ones_and_zeros_are_left_out():
    assert product([t.ONE, A, t.Tinted("prior", t.ONE)]) == A
    assert summed([t.ZERO, t.ZERO]) == t.ZERO


def test_a_matrix():
    matrix = t.Group("[]", (t.Group("[]", (A, B)), t.Dots(), t.Group("[]", (C, X))))
    assert latex(matrix) == r"\begin{pmatrix} a & b \\ \vdots \\ c & x \end{pmatrix}"


def test_braces_do_not_grow_round_labels():
    assert latex(call("exp", t.Labelled(HALF, A))).startswith(r"\exp\Bigl\{{\underbrace")


def test_colours_and_own_symbols_reach_exponents():
    printer = LatexPrinter(colours=True, symbols={"a": r"\aleph"})
    assert printer(t.Power(X, t.Tinted("prior", A))) == r"x^{\prior{\aleph}}"


def test_words_stay_words():
    assert escape(r"50% \input{x}") == r"50\% \textbackslash{}input\{x\}"


def test_a_matrix_is_a_table_in_mathml():
    row = t.Group("[]", (t.ONE, t.TWO))
    assert mathml(t.Group("[]", (row, row))).count("<mtd>") == 4


def test_the_logarithm_of_a_number_in_powers_of_ten_has_brackets():
    assert latex(t.Call("log", (t.Number("9e-8"),))) == r"\log(9 \times 10^{-8})"
