"""Limits on what users type, set well above what they really bring."""

TEXT_LENGTH = 50_000_000
"""Characters in a model, long lists of data included."""

TOKENS = 50_000
"""Names, numbers and signs in a model or a question; a list of plain numbers counts as one."""

SYMBOLS = 2_000
"""Variables and parameters in the distributions of one model. A sample counts as one."""

NESTING = 40
"""Depth of brackets, powers and fractions."""

DIGITS = 300
"""Digits in one number, the size of its decimal exponent, and letters in a name."""

EXPONENT = 10**15
"""The size of a numeric exponent."""

EXPANDED_TERMS = 2_000
"""Terms that an exact sum or a product multiplied out may have; past it, numerics take over."""

JOINT_TERMS = 100_000
"""Terms of a joint distribution, which are all the combinations of its variables' components."""

DRAWS = 10**7
"""Random draws in one question."""

DATA_ROWS = 10**7
"""Rows in the table of a data file."""

DATA_COLUMNS = 100_000
"""Columns in a data file."""

DATA_MB = 500
"""Megabytes in a data file."""
