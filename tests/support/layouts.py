"""Rewrites a program's layout, and nothing else, under the control of a random generator."""

import ast
import re

import libcst as cst

SPACE = cst.SimpleWhitespace


def line_break(comment=None):
    ending = (
        cst.TrailingWhitespace(SPACE("  "), cst.Comment(comment))
        if comment
        else cst.TrailingWhitespace()
    )
    return cst.ParenthesizedWhitespace(first_line=ending, last_line=SPACE("        "))


class Scrambler(cst.CSTTransformer):
    def __init__(self, random):
        self.random = random
        self.comments = 0

    def sometimes(self, share=0.15):
        return self.random.random() < share

    def visit_FormattedString(self, node):
        return False

    def leave_Call(self, original, call):
        return self.bracket(call.with_changes(args=[self.spread(given) for given in call.args]))

    def spread(self, given):
        if not given.star and not isinstance(given.value, cst.GeneratorExp):
            given = given.with_changes(value=self.bracket(given.value))
        if isinstance(given.comma, cst.Comma) and self.sometimes():
            self.comments += 1
            comment = f"# né (№ {self.comments}, 'odd" if self.sometimes(0.5) else None
            return given.with_changes(comma=cst.Comma(whitespace_after=line_break(comment)))
        return given

    def bracket(self, node):
        if node.lpar or not self.sometimes():
            return node
        opening = cst.LeftParen(line_break()) if self.sometimes(0.3) else cst.LeftParen()
        return node.with_changes(lpar=[opening], rpar=[cst.RightParen()])

    def leave_BinaryOperation(self, original, node):
        return self.bracket(node)

    def leave_SimpleStatementLine(self, original, line):
        if isinstance(line.body[0], cst.Assign) and self.sometimes(0.1):
            return line.with_changes(body=[cst.Expr(cst.SimpleString("'é→'")), *line.body])
        return line


def scrambled(content, random):
    """The same program with other brackets, breaks, comments, aliases and line ends."""
    text = cst.parse_module(content.decode()).visit(Scrambler(random)).code
    for name in ("np", "F"):
        if random.random() < 0.3 and f" as {name}" in text and not _is_quoted(text, name):
            text = re.sub(rf"(?<![\w.]){name}\b", f"{name}_lib", text)
    if random.random() < 0.3:
        text = text.replace("\n", "\r\n")
    return (text.rstrip() if random.random() < 0.3 else text).encode()


def _is_quoted(text, name):
    constants = (node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant))
    return any(isinstance(value, str) and re.search(rf"\b{name}\b", value) for value in constants)
