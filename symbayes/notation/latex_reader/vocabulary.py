"""The commands and words of mathematical LaTeX, and the one spelling that each is read as."""

from symbayes.notation.names import GREEK


def _commands(names: str) -> set[str]:
    return {f"\\{name}" for name in names.split()}


def _as(spelling: str, variants: str) -> dict[str, str]:
    return dict.fromkeys(variants.split(), spelling)


CODE = "`"
"""What stands in the place of inline code."""

LETTERS = {f"\\{name}": name for name in GREEK} | {"\\ell": "ell", "\\infty": "oo"}

SPELLINGS = {
    **{letter: f"\\{name}" for name, letter in reversed(GREEK.items())},
    **{"ϕ": "\\phi", "µ": "\\mu", "ℓ": "\\ell", "∞": "\\infty", "∑": "\\sum", "∏": "\\prod"},
    **{"∫": "\\int", "∂": "\\partial", "\\varsigma": "\\sigma", "\\varrho": "\\rho"},
    **_as("-", "− –"),
    **_as("'", "′ ’ \\prime"),
    **_as("*", "\\ast \\star"),
    **_as("\\cdot", "\\times × · ⋅ \\bullet \\cdotp"),
    **_as("/", "\\div ÷ \\slash"),
    **_as("\\frac", "\\dfrac \\tfrac \\cfrac \\nicefrac \\sfrac"),
    **_as("\\binom", "\\dbinom \\tbinom"),
    **_as("\\dots", "\\ldots \\cdots \\dotsc \\dotsb \\dotsm \\hdots \\dotso … ⋯"),
    **_as("\\bar", "\\overline \\widebar"),
    **_as("\\hat", "\\widehat"),
    **_as("\\tilde", "\\widetilde"),
    **_as("|", "\\vert \\lvert \\rvert"),
    **_as("\\mid", "∣ \\given \\cond"),
    **_as("\\{", "\\lbrace"),
    **_as("\\}", "\\rbrace"),
    **_as("(", "\\lparen"),
    **_as(")", "\\rparen"),
    **_as("[", "\\lbrack"),
    **_as("]", "\\rbrack"),
    **_as(":", "\\colon"),
    **_as("<", "\\lt"),
    **_as(">", "\\gt"),
    **_as("\\le", "\\leq \\leqslant ≤"),
    **_as("\\ge", "\\geq \\geqslant ≥"),
    **_as("\\ne", "\\neq ≠"),
    **_as("\\in", "∈"),
    **_as("\\propto", "∝ \\varpropto"),
    **_as("\\approx", "≈ \\simeq \\cong \\doteq \\thickapprox \\approxeq \\fallingdotseq"),
    **_as("\\sim", "∼ \\thicksim \\textasciitilde"),
    **_as("\\iid", "\\ind \\simiid \\iidsim \\simind"),
    **_as("\\equiv", "≡ \\triangleq \\coloneqq \\coloneq \\eqqcolon \\defeq"),
    **_as("\\to", "\\rightarrow \\longrightarrow →"),
    **_as(
        "\\implies",
        "\\Rightarrow \\Longrightarrow \\iff \\Leftrightarrow \\Longleftrightarrow \\therefore "
        "\\leadsto \\rightsquigarrow \\Longleftarrow \\because \\forall ⇒ ⇔ ⟹",
    ),
    **_as("\\quad", "\\qquad \\hfill"),
    **_as("\\\\", "\\cr \\newline"),
    **_as("\\indicator", "\\one \\1 𝟙"),
    **_as("argmax", "\\arg \\argmax \\argmin"),
    **_as("\\neg", "\\lnot ¬"),
    **{"\\I": "I", "\\T": "\\top", "±": "\\pm", "\\complement": "c"},
}

SIGNS = {
    "=": "=", "\\equiv": "=", "\\propto": "propto", "\\approx": "approx", "\\sim": "~",
    "\\iid": "iid", "<": "<", ">": ">", "\\le": "<=", "\\ge": ">=", "\\ne": "!=", "\\in": "in",
    "\\to": "->", "\\ll": "<", "\\gg": ">",
}  # fmt: skip
OPERATORS = {"+", "-", "\\cdot", "/", "*"}
OPENERS, CLOSERS = {"(", "[", "\\{", "{", "\\cases"}, {")", "]", "\\}", "}", "\\endcases"}

SILENT = _commands(
    "ds displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag pause "
    "small footnotesize scriptsize tiny large Large LARGE huge normalsize allowbreak middle "
    "displaybreak hline thinspace enspace medspace thickspace negthinspace strut mathstrut "
    "bf it cal boldmath bfseries qed qedhere checkmark blacksquare square Box relax protect "
    "vdots xspace onslide centering noindent space nobreak big Big bigg Bigg bigl Bigl biggl Biggl "
    "bigr Bigr biggr Biggr bigm Bigm biggm Biggm , ; : ! > /"
) | {"\\ ", "\\\n", "\\\t", "~", " ", "\n", "\n\n", "\u200b"}
UNSEEN = _commands("label tag color hspace vspace phantom hphantom vphantom mspace eqref ref cite")
"""Commands that are passed over together with their argument."""

WRAPPERS = {
    **dict.fromkeys(_commands("textcolor colorbox scalebox raisebox class cssId href"), 1),
    **dict.fromkeys(_commands("fcolorbox resizebox"), 2),
    **dict.fromkeys(
        _commands(
            "boxed Aboxed fbox bbox underbrace overbrace underbracket overbracket underline cancel "
            "bcancel xcancel only uncover visible alert structure action mathbf boldsymbol bm pmb "
            "vec mathcal mathscr mathfrak mathnormal ensuremath smash mathclap mathrlap mathllap "
            "mathop mathrel mathbin mathord lefteqn shoveleft shoveright bold"
        ),
        0,
    ),
}
"""Commands that only dress their last argument, and the number of arguments before it."""

UPRIGHT = _commands("mathrm operatorname mathsf mathtt mathit rm sf tt")
TEXT = _commands(
    "text mbox hbox textrm textsf texttt textit textbf textnormal textup textsc emph intertext "
    "shortintertext"
)
DOUBLE_STRUCK = _commands("mathbb mathds mathbbm Bbb mathbbold")
STACKERS = _commands("overset stackrel underset")
ACCENTS = {"\\bar": "bar", "\\hat": "hat", "\\tilde": "new"}
BIG = {"\\sum": "sum", "\\prod": "prod", "\\int": "int"}

_AS_WRITTEN = (
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "arctan",
    "sinh",
    "cosh",
    "tanh",
    "logit",
    "expit",
)
ELEMENTARY = {"ln": "log", "Log": "log"} | {name: name for name in _AS_WRITTEN}
"""Functions whose argument needs no brackets."""

FUNCTIONS = {
    "Pr": "P", "Prob": "P", "pr": "P", "prob": "P", "Var": "Var", "var": "Var", "Cov": "Cov",
    "cov": "Cov", "SD": "sd", "sd": "sd", "Sd": "sd", "Mode": "mode", "mode": "mode",
    "Median": "median", "median": "median", "Mean": "E", "mean": "mean", "E": "E", "V": "Var",
    "max": "max", "min": "min", "sqrt": "sqrt", "sum": "sum", "prod": "prod", "odds": "odds",
}  # fmt: skip

BARE_WORDS = {
    *ELEMENTARY, *FUNCTIONS, "Beta", "beta", "Be", "Gamma", "gamma", "Ga", "Gam", "IG", "Bin",
    "Binom", "Bern", "Ber", "Pois", "Poi", "Po", "Exp", "Unif", "Geo", "Geom", "NB", "Dir", "BF",
    "MSE", "Pa", "NIG",
}  # fmt: skip
"""Short runs of letters that are words, even without a backslash, where a bracket follows."""
