"""Gives one relation its verdict.

`declaring`, `derived` and `joint` rule on laws and densities, `naming` on definitions and values,
and `verifying` on all other claims. `acquitting` lists the senses in which a claim may hold, and
`diagnosis` the reasons why one that fails may be no error.
"""
