"""How Python and R spell a formula, and what surrounds it in a file."""

import builtins
import keyword
from collections.abc import Mapping
from typing import NamedTuple

# A function's SymPy name, then its Python and its R. `{0}` is an argument, and `{all}` all of them.
_FUNCTIONS = {
    "exp": ("np.exp({0})", "exp({0})"),
    "log": ("np.log({0})", "log({0})"),
    "sqrt": ("np.sqrt({0})", "sqrt({0})"),
    "xlogy": ("special.xlogy({all})", ".xlogy({all})"),
    "lgamma": ("special.gammaln({0})", "lgamma({0})"),
    "lbeta": ("special.betaln({all})", "lbeta({all})"),
    "lchoose": ("_lchoose({all})", ".lchoose({all})"),
    "lbesseli": ("_lbesseli({all})", ".lbesseli({all})"),
    "where": ("np.where({all})", ".where({all})"),
    "largest": ("_largest({all})", "pmax({all})"),
    "Max": ("_largest({all})", "pmax({all})"),
    "Min": ("_smallest({all})", "pmin({all})"),
    "Abs": ("np.abs({0})", "abs({0})"),
    "sign": ("np.sign({0})", "sign({0})"),
    "floor": ("np.floor({0})", "floor({0})"),
    "ceiling": ("np.ceil({0})", "ceiling({0})"),
    "Mod": ("np.mod({all})", "(({0}) %% ({1}))"),
    "erf": ("special.erf({0})", "(2*pnorm(sqrt(2)*({0})) - 1)"),
    "Polygamma": ("special.polygamma({0}, {1})", "psigamma({1}, {0})"),
    "BetaCdf": ("special.betainc({1}, {2}, np.clip({0}, 0, 1))", "pbeta({all})"),
    "BetaSf": (
        "special.betaincc({1}, {2}, np.clip({0}, 0, 1))",
        "pbeta({all}, lower.tail = FALSE)",
    ),
    "BetaQuantile": ("special.betaincinv({1}, {2}, {0})", "qbeta({all})"),
    "GammaCdf": ("special.gammainc({1}, np.maximum({0}, 0))", "pgamma({all})"),
    "GammaSf": ("special.gammaincc({1}, np.maximum({0}, 0))", "pgamma({all}, lower.tail = FALSE)"),
    "GammaQuantile": ("special.gammaincinv({1}, {0})", "qgamma({all})"),
    "GammaUpperQuantile": ("special.gammainccinv({1}, {0})", "qgamma({all}, lower.tail = FALSE)"),
    "NormalCdf": ("special.ndtr({0})", "pnorm({0})"),
    "NormalQuantile": ("special.ndtri({0})", "qnorm({0})"),
    "StudentCdf": ("special.stdtr({1}, {0})", "pt({all})"),
    "StudentQuantile": ("special.stdtrit({1}, {0})", "qt({all})"),
    **{name: (f"np.{name}({{0}})", f"{name}({{0}})") for name in ("sin", "cos", "tan")},
    **{name: (f"np.{name}({{0}})", f"{name}({{0}})") for name in ("sinh", "cosh", "tanh")},
    **{f"a{name}": (f"np.arc{name}({{0}})", f"a{name}({{0}})") for name in ("sin", "cos", "tan")},
    "SampleSum": ("np.sum({0}, axis=-1)", "sum({0})"),
    "SampleProduct": ("np.prod({0}, axis=-1)", "prod({0})"),
    "SampleMax": ("np.max({0}, axis=-1)", "max({0})"),
    "SampleMin": ("np.min({0}, axis=-1)", "min({0})"),
    "Not": ("np.logical_not({0})", "!({0})"),
    "list": ("np.array([{all}], dtype=float)", "c({all})"),
    "pair": ("({all})", "drop(cbind(low = {0}, high = {1}))"),
    "positions": ("np.arange(1.0, {0} + 1)", "seq_len({0})"),
    "item": ("{0}[{1} - 1]", "{0}[{1}]"),
    "length": ("float(np.shape({0})[-1])", "length({0})"),
    "Pi": ("np.pi", "pi"),
    "Exp1": ("np.e", "exp(1)"),
    "EulerGamma": ("np.euler_gamma", "(-digamma(1))"),
    "Infinity": ("np.inf", "Inf"),
    "NegativeInfinity": ("-np.inf", "-Inf"),
    "NaN": ("np.nan", "NaN"),
    "BooleanTrue": ("True", "TRUE"),
    "BooleanFalse": ("False", "FALSE"),
}
_R_KEYWORDS = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA pi"
_R_FUNCTIONS = """
    c t abs all sum prod max min mean var sd median mode quantile density exp log sqrt sign floor
    ceiling sin cos tan sinh cosh tanh asin acos atan beta gamma lgamma lbeta digamma psigamma pmax
    pmin pbeta qbeta pgamma qgamma pnorm qnorm pt qt drop cbind length lengths stopifnot ifelse
    mapply list seq_len rep_len log1p besselI suppressWarnings
"""


class Language(NamedTuple):
    """`helpers` are written into a file only if it uses them."""

    name: str
    functions: Mapping[str, str]
    power: str
    reserved: frozenset[str]
    """Names that no argument may have."""
    built_in: frozenset[str]
    """Names that no function may take, since the file or its user needs them."""
    opening: str
    definition: str
    indent: str
    assignment: str
    conversion: str
    check: str
    helpers: Mapping[str, str]
    gap: str


PYTHON = Language(
    "Python",
    {name: forms[0] for name, forms in _FUNCTIONS.items()},
    "**",
    frozenset((*keyword.kwlist, "np", "special", "float", "len", "ValueError")),
    frozenset(dir(builtins)),
    "import numpy as np\nfrom scipy import special",
    '@np.errstate(all="ignore")\ndef {name}({arguments}):\n'
    '    """{about}"""\n{steps}    return {value}',
    "    ",
    "{} = {}",
    "np.asarray({}, dtype=float)",
    '_require({0}, "{0}")',
    {
        "_require": "def _require(holds, condition):\n    if not np.all(holds):\n"
        '        raise ValueError(f"The model needs {condition}.")',
        "_lchoose": "def _lchoose(n, k):\n"
        "    return -np.log1p(n) - special.betaln(k + 1, n - k + 1)",
        "_lbesseli": "def _lbesseli(order, x):\n    return np.log(special.ive(order, x)) + abs(x)",
        "_largest": "def _largest(*values):\n"
        "    return np.max(np.broadcast_arrays(*values), axis=0)",
        "_smallest": "def _smallest(*values):\n"
        "    return np.min(np.broadcast_arrays(*values), axis=0)",
    },
    "\n\n\n",
)
R = Language(
    "R",
    {name: forms[1] for name, forms in _FUNCTIONS.items()},
    "^",
    frozenset(_R_KEYWORDS.split()),
    frozenset(_R_FUNCTIONS.split()),
    "",
    "# {about}\n{name} <- function({arguments}) suppressWarnings({{\n{steps}  {value}\n}})",
    "  ",
    "{} <- {}",
    "as.numeric({})",
    "stopifnot({0})",
    {
        ".xlogy": ".xlogy <- function(x, y) .where(x == 0, 0, x * log(y))",
        ".lchoose": ".lchoose <- function(n, k) -log1p(n) - lbeta(k + 1, pmax(n - k + 1, 0))",
        ".lbesseli": ".lbesseli <- function(order, x) "
        "log(besselI(abs(x), order, expon.scaled = TRUE)) + abs(x)",
        ".where": ".where <- function(test, yes, no) "
        "ifelse(rep_len(test, max(lengths(list(test, yes, no)))), yes, no)",
    },
    "\n\n",
)
