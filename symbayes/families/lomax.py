"""A power law that starts at 0."""

from symbayes.families.family import Family
from symbayes.special import BetaCdf, power

FAMILY = Family(
    "Lomax",
    parameters={"shape": "shape > 0", "scale": "scale > 0"},
    letters="alpha beta",
    density="shape scale^shape/(scale + x)^(shape + 1)",
    support="x >= 0",
    precedence=1,
    cdf=lambda x, shape, scale: BetaCdf(x / (scale + x), 1, shape),
    sf=lambda x, shape, scale: power(scale / (scale + x), shape),
    quantile=lambda q, shape, scale: scale * (power(1 / (1 - q), 1 / shape) - 1),
    sampler=lambda rng, size, shape, scale: scale * rng.pareto(shape, size),
)
