"""SymPy functions that stay unevaluated, and evaluate well at any size."""

from symbayes.special.exact import BesselI, Beta, Choose, Factorial, Gamma, Polygamma
from symbayes.special.integrals import Integral, Series
from symbayes.special.powers import Power, exponential, extreme, logarithm, power, product
from symbayes.special.samples import (
    Column,
    Indicator,
    MixtureSum,
    SampleMax,
    SampleMin,
    SampleProduct,
    SampleSum,
    Statistic,
    item,
    split_item,
)
from symbayes.special.substitution import substitute
from symbayes.special.tails import (
    BetaCdf,
    BetaQuantile,
    BetaSf,
    GammaCdf,
    GammaQuantile,
    GammaSf,
    GammaUpperQuantile,
    NormalCdf,
    NormalQuantile,
    StudentCdf,
    StudentQuantile,
    with_small_tails,
)

__all__ = [
    "BesselI", "Beta", "BetaCdf", "BetaQuantile", "BetaSf", "Choose", "Column", "Factorial",
    "Gamma", "GammaCdf", "GammaQuantile", "GammaSf", "GammaUpperQuantile", "Indicator", "Integral",
    "MixtureSum", "NormalCdf", "NormalQuantile", "Polygamma", "Power", "SampleMax", "SampleMin",
    "SampleProduct", "SampleSum", "Series", "Statistic", "StudentCdf", "StudentQuantile",
    "exponential", "extreme", "item", "logarithm", "power", "product", "split_item", "substitute",
    "with_small_tails",
]  # fmt: skip
