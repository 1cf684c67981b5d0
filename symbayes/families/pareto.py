"""A power law above a minimum."""

from symbayes.families.family import Family
from symbayes.special import BetaCdf, power

FAMILY = Family(
    "Pareto",
    aliases=("Pa",),
    parameters={"shape": "shape > 0", "minimum": "minimum > 0"},
    letters="alpha m",
    density="shape minimum^shape/x^(shape + 1)",
    support="x >= minimum",
    spellings={"scale": ("minimum", "scale")},
    cdf=lambda x, shape, minimum: BetaCdf((x - minimum) / x, 1, shape),
    sf=lambda x, shape, minimum: power(minimum / x, shape),
    quantile=lambda q, shape, minimum: minimum * power(1 / (1 - q), 1 / shape),
)
