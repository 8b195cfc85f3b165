import ast
import textwrap

import pytest
from support.migrating import project_of

from torchmigrate.engine.changes import Changes
from torchmigrate.engine.codemod import Codemod, Fix
from torchmigrate.engine.steps import build_steps, withdraw_broken
from torchmigrate.plan import Effect
from torchmigrate.rewriting import (
    Code,
    Helper,
    add_parameter,
    change_call,
    delete,
    insert_after,
    insert_before,
    remove_import,
    rename_attribute,
    replace,
    replace_statement,
    wrap_in,
)

CODEMOD = Codemod("codemods.removed.trial", "Try it.\n\nBecause.", Effect.CRASH)
TWICE = Helper("twice", 'def twice(x):\n    """Double it."""\n    return torch.mul(x, 2)\n')


@pytest.fixture
def rewrite(tmp_path):
    """Applies `edits(find)`, where `find` gives the outermost node that has some text."""

    def apply(code, edits):
        project = project_of(code, tmp_path)

        def find(text, kind=ast.expr, path="main.py"):
            source = project.sources[path]
            nodes = [node for node in ast.walk(source.tree) if isinstance(node, kind)]
            return next(node for node in nodes if source.text_of(node).startswith(text))

        changes = Changes(project)
        for edit in edits(find):
            changes.accept(CODEMOD, Fix(edit.node, "old", edit))
        assert not withdraw_broken(changes)
        (step,) = build_steps(changes, [CODEMOD], [])
        files = {path: content.decode() for path, content in step.files.items()}
        return files if isinstance(code, dict) else files["main.py"]

    return apply


def text(code):
    return textwrap.dedent(code).lstrip("\n")


@pytest.mark.parametrize(
    ("code", "target", "template", "expected"),
    [
        ("y = a > b\n", "a > b", "{it}.bool()", "y = (a > b).bool()\n"),
        ("y = 2 * f\n", "f", "{it} + 1", "y = 2 * (f + 1)\n"),
        ("y = 2 * (f)\n", "f", "{it} + 1", "y = 2 * (f + 1)\n"),
        ("y = (a > b) + 1\n", "a > b", "{it}.byte()", "y = (a > b).byte() + 1\n"),
        ("y = g(f)\n", "f", "{it}, 1", "y = g((f, 1))\n"),
        ("y = (a +\n     b)\n", "a +", "-{it}", "y = (-(a +\n     b))\n"),
        ("y = a, b\n", "a, b", "list({it})", "y = list((a, b))\n"),
        ("y = not(a)if 1 else 2\n", "a", "{it}.b", "y = not(a.b)if 1 else 2\n"),
        ("y = 'é' + s  # é\n", "s", "{it}.t", "y = 'é' + s.t  # é\n"),
        ('y = f"{a:.2f}"\n', "a", '{it}.to("cpu")', "y = f\"{a.to('cpu'):.2f}\"\n"),
        ("y = sum(a for a in b)\n", "(a for", "list({it})", "y = sum(list((a for a in b)))\n"),
    ],
)
def test_brackets_and_quotes(rewrite, code, target, template, expected):
    assert (
        rewrite(code, lambda find: [replace(find(target), template, it=find(target))]) == expected
    )


def test_edits_nest(rewrite):
    def edits(find):
        outer, inner = find("old(x"), find("x.cuda()")
        yield replace(outer, "new({b}, {a})", a=outer.args[0], b=outer.args[1])
        yield replace(outer, "{it}.t()", it=outer)
        yield rename_attribute(inner.func, "to")
        yield change_call(inner, append=["d"])
        yield change_call(inner, keywords={"copy": "True"})

    assert rewrite("old(x.cuda(), y)\n", edits) == "new(y, x.to(d, copy=True)).t()\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("(a, old=1)", "(a, new=2)"),
        ("(old=1, **more)", "(new=2, **more)"),
        ("((x for x in a), old=1)", "((x for x in a), new=2)"),
        ("(\n    a,\n    b,\n    old=1,\n)", "(\n    a,\n    b,\n    new=2,\n)"),
        ("(a,  # why\n  b, old=1)", "(a,  # why\n  b,\n  new=2)"),
    ],
)
def test_arguments_keep_their_layout(rewrite, arguments, expected):
    def edits(find):
        yield change_call(find("f("), drop=[find("old", ast.keyword)], keywords={"new": "2"})

    assert rewrite(f"f{arguments}\n", edits) == f"f{expected}\n"


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("()", "(device=None)"),
        ("(a, b=1)", "(a, b=1, device=None)"),
        ("(a, *rest)", "(a, *rest, device=None)"),
        ("(a, **more)", "(a, device=None, **more)"),
        ("(**more)", "(device=None, **more)"),
        ("(a, /)", "(a, /, device=None)"),
    ],
)
def test_add_parameter(rewrite, declared, expected):
    edits = lambda find: [add_parameter(find("def", ast.stmt), "device")]  # noqa: E731
    assert rewrite(f"def f{declared}: pass\n", edits) == f"def f{expected}: pass\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("gone()\nb\n", "b\n"),
        ("a\ngone()", "a"),
        ("a; gone(); b\n", "a; b\n"),
        ("a; gone()\n", "a\n"),
        ("if a: gone()\n", "if a: pass\n"),
        ("if a:\r\n\tb\r\n\tgone()\r\nc\r\n", "if a:\r\n\tb\r\nc\r\n"),
        ("if a:\n    gone()  # why\nb\n", "if a:\n    pass  # why\nb\n"),
        ("a\n\ngone()\n\nb\n", "a\n\nb\n"),
        ("a\n\ngone()\nb\n", "a\n\nb\n"),
    ],
)
def test_delete(rewrite, code, expected):
    edits = lambda find: [delete(find("gone", ast.stmt))]  # noqa: E731
    assert rewrite({"main.py": code.encode()}, edits) == {"main.py": expected}


def test_statement_edits_combine_and_follow_the_files_habits(rewrite):
    def edits(find):
        first, second = find("a =", ast.stmt), find("b =", ast.stmt)
        yield wrap_in([first, second], "with $torch.no_grad():")
        yield insert_before(first, 'if z:\n    y("q")')
        yield replace_statement(second, "c = {value}", value=second.value)
        yield insert_after(second, "done()")

    code = b"import os\r\ndef f():\r\n\ta = '''x\r\n y'''\r\n\tb = g(1,\r\n\t      2)  # two\r\n"
    assert rewrite({"main.py": code}, edits)["main.py"] == (
        "import os\r\nimport torch\r\ndef f():\r\n\twith torch.no_grad():\r\n"
        "\t\tif z:\r\n\t\t\ty('q')\r\n"
        "\t\ta = '''x\r\n y'''\r\n\t\tc = g(1,\r\n\t\t      2)  # two\r\n\t\tdone()\r\n"
    )


def test_a_comment_in_removed_code_moves_up(rewrite):
    edits = lambda find: [replace(find("old("), "new({a})", a=find("a"))]  # noqa: E731
    assert rewrite("y = old(a,  # why\n        b)\n", edits) == "# why\ny = new(a)\n"


def test_imports_come_and_go(rewrite):
    code = """
        import torch.nn as nn
        from torch import gesv, ones, potrf
        import other

        x = gesv(ones(1), nn)
    """

    def edits(find):
        yield replace(find("gesv("), Code("$torch.nn.functional.pad({a})", a=find("ones(")))
        yield remove_import(find("potrf", ast.alias))

    assert rewrite(code, edits) == text("""
        from torch import ones
        import torch.nn.functional as F
        import other

        x = F.pad(ones(1))
    """)


def test_an_import_that_another_file_takes_stays(rewrite):
    files = {"main.py": "from torch import gesv\nx = gesv\n", "user.py": "from main import gesv\n"}
    edits = lambda find: [replace(find("gesv"), "None")]  # noqa: E731
    assert rewrite(files, edits) == {"main.py": "from torch import gesv\nx = None\n"}


def use_helper(*paths):
    return lambda find: [replace(find("x", path=path), "{f}(1)", f=TWICE) for path in paths]


def test_a_helper_with_one_user_is_defined_there(rewrite):
    assert rewrite("import os\n\ny = x\n", use_helper("main.py")) == text('''
        import os
        import torch


        def twice(x):
            """Double it."""
            return torch.mul(x, 2)


        y = twice(1)
    ''')


def test_a_helper_uses_the_files_own_name_for_a_module(rewrite):
    changed = rewrite("import torch as th\ny = x\n", use_helper("main.py"))
    assert "return th.mul(x, 2)" in changed
    assert changed.count("import") == 1


@pytest.mark.parametrize(("handling", "imports"), [("raise", 1), ("pass", 2)])
def test_an_import_in_a_try_serves_if_its_failure_ends_the_program(rewrite, handling, imports):
    code = f"try:\n    import torch\nexcept ImportError:\n    {handling}\ny = x\n"
    changed = rewrite(code, lambda find: [replace(find("x"), "$torch.pi")])
    assert changed.count("import torch") == imports


def test_a_shared_helper_is_imported_the_way_each_file_imports(rewrite):
    files = {"main.py": "import net.a\ny = x\n", "net/__init__.py": "", "net/a.py": "y = x\n"}
    result = rewrite(files, use_helper("main.py", "net/a.py"))
    assert result["main.py"] == "import net.a\nfrom net.torch_compat import twice\ny = twice(1)\n"
    assert result["net/a.py"] == "from .torch_compat import twice\n\ny = twice(1)\n"
    assert result["net/torch_compat.py"].endswith(f"import torch\n\n\n{TWICE.code}")
