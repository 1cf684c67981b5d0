"""Turns a written side into plain algebra, under one reading of all that is ambiguous in it.

`resolution` puts definitions in, `calculus` gives sums and integrals their limits, and
`probability` answers p(..) and E(..) from the model, or from the stated chances of `events`.
"""
