"""The edits that codemods are made of.

Every edit refers to the file as it was read. Edits nest, so one codemod's rewrite of a call
keeps another's rewrite of its argument.
"""

from torchmigrate.rewriting.edit import Edit, Helper
from torchmigrate.rewriting.expressions import (
    change_call,
    rename_attribute,
    rename_method,
    rename_reference,
    replace,
    replace_operator,
)
from torchmigrate.rewriting.statements import (
    add_parameter,
    delete,
    insert_after,
    insert_before,
    remove_import,
    replace_statement,
    wrap_in,
)
from torchmigrate.rewriting.templates import Code

__all__ = [
    "Code",
    "Edit",
    "Helper",
    "add_parameter",
    "change_call",
    "delete",
    "insert_after",
    "insert_before",
    "remove_import",
    "rename_attribute",
    "rename_method",
    "rename_reference",
    "replace",
    "replace_operator",
    "replace_statement",
    "wrap_in",
]
