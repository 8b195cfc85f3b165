"""Answers about a project's code, across files. Codemods ask here and keep no resolvers.

From the bottom up: `syntax` (one tree), `scopes` (which assignment a name sees), `modules` and
`names` (what a dotted name is), `classes`, then `values`, `calls` and `flow`. Those three define
each other, so they import one another as modules and `memo.recursive` solves their cycles.
"""
