import ast
import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.notebooks import notebook

from torchmigrate.errors import Unreadable
from torchmigrate.sources.document import open_document
from torchmigrate.sources.notebook import Notebook

QUICK = settings(derandomize=True, max_examples=200, deadline=None)

# OLD stands where Python runs it and must be seen; KEEP stands in text that is not Python.
STATEMENTS = [
    "x = OLD",
    "%matplotlib KEEP",
    "!echo KEEP's (",
    "!pip install a \\\n    KEEP",
    "files = !ls KEEP",
    "a, b = %sx KEEP",
    "d['k=!'] = !ls KEEP",
    "KEEP.abs?",
    "??KEEP",
    "KEEP.*load*?",
    "%time y = OLD  # why?",
    "%timeit -n 10 -r3 f(OLD)",
    "%time y = 1 + \\\n    OLD",
    "%time !ls KEEP",
    "if OLD:\n    !rm KEEP\nelse:\n\t%cd KEEP",
    "for i in OLD:\n    %time f(OLD)",
    "x = (1\n% OLD\n!= 2)",
    "x = 1 \\\n% OLD",
    's = """\n%OLD\n!OLD \\""" \n"""',
    "s = '%d = !' % OLD  # it's (OLD?",
    "s = 'é😀\\\\' + OLD + '\u2028</'",
    "_ipy0_ = OLD  # _ipy cell",
]
LAYOUTS = [
    {},
    {"version": 3},
    {"as_list": False},
    {"ensure_ascii": True},
    {"indent": None, "separators": (",", ":")},
    {"indent": "\t", "sort_keys": True},
]
SAVED = [
    lambda content: content,
    lambda content: content.replace(b"\n", b"\r\n"),
    lambda content: b"\xef\xbb\xbf" + content.rstrip(),
    lambda content: content.replace(b"<", b"\\u003C").replace(b"/", b"\\/"),
]
cells = st.builds(
    lambda header, lines, end: header + "\n".join(lines) + end,
    st.sampled_from(["", "", "%%time\n", "\n%%capture KEEP\n%%timeit -n1\n"]),
    st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=4),
    st.sampled_from(["", "\n"]),
)


def edited(content, old, new):
    document = Notebook(content)
    assert old in document.text
    return document.encode(document.text.replace(old, new))


@QUICK
@given(
    st.lists(cells | st.sampled_from(["%%bash\nKEEP=1", "", "  # a note"]), max_size=4),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(LAYOUTS),
    st.sampled_from(SAVED),
)
def test_an_edit_changes_its_own_bytes_only(sources, newline, layout, save):
    content = save(notebook(*(source.replace("\n", newline) for source in sources), **layout))
    document = open_document("a.ipynb", content)
    ast.parse(document.text)
    assert not document.unread
    assert "KEEP" not in document.text
    assert document.encode(document.text.replace("OLD", "NEWER")) == content.replace(
        b"OLD", b"NEWER"
    )
    lines = content.decode("utf-8-sig").split("\n")
    for offset in range(len(document.text)):
        if document.text.startswith("OLD", offset):
            start, end = document.position(offset), document.position(offset + 3)
            assert lines[start.line - 1][start.column - 1 : end.column - 1] == "OLD"
            line = sources[start.cell - 2].split("\n")[start.cell_line - 1]
            assert document.line_at(offset) == line


@QUICK
@given(st.lists(st.text("%!?=\\'\"#([)] \t\r\n\x0c\0a1é", max_size=12), max_size=3))
def test_any_cell_reads_and_round_trips(sources):
    content = notebook(*sources)
    document = Notebook(content)
    assert document.encode(document.text) == content
    positions = [document.position(offset) for offset in range(len(document.text) + 1)]
    assert positions == sorted(positions)


@QUICK
@given(
    st.recursive(
        st.none() | st.integers() | st.sampled_from(["code", "x = 1", ""]),
        lambda inner: (
            st.lists(inner)
            | st.dictionaries(
                st.sampled_from(["cells", "worksheets", "cell_type", "source", "metadata"]), inner
            )
        ),
        max_leaves=8,
    )
)
def test_any_json_is_read_or_refused(value):
    content = json.dumps(value).encode()
    try:
        document = Notebook(content)
    except Unreadable as error:
        assert "not a notebook" in str(error)
    else:
        assert document.encode(document.text) == content


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (["import a", "b"], "import a\n", "import a\nimport é\n\n", ["import a\nimport é", "b"]),
        (["import a\nimport c", "b"], "import c\n", "", ["import a", "b"]),
        (["a", "import c", "b"], "import c\n", "", ["a", "", "b"]),
        (["%%bash\nls", "%%time\nf()"], "f()", "g()\nf()", ["%%bash\nls", "%%time\ng()\nf()"]),
        (["  x = 1\n  !ls", "y"], "x = 1", "x = 2", ["  x = 2\n  !ls", "y"]),
        (["%time f()"], "f()", "g()\nf()", ["g()\n%time f()"]),
    ],
)
def test_lines_come_and_go(layout, before, old, new, after):
    layout = {**layout, "ensure_ascii": True}
    assert edited(notebook(*before, **layout), old, new) == notebook(*after, **layout)


def test_magics_follow_a_new_indentation():
    document = Notebook(notebook("f()\n!ls\n%time g()\nx = !pwd"))
    wrapped = "with c:\n" + textwrap.indent(document.text, "  ")
    assert document.encode(wrapped) == notebook("with c:\n  f()\n  !ls\n  %time g()\n  x = !pwd")


def test_imports_after_magics_still_lead_the_module():
    tree = ast.parse(Notebook(notebook("!pip install a", "%matplotlib inline\nimport a")).text)
    assert [type(statement) for statement in tree.body] == [ast.Import]


def test_a_scratch_cell_is_named_and_the_rest_is_read():
    document = Notebook(
        notebook("a = 1", "model.(", "pip install b", "%%writefile m.py\nc", "d = a")
    )
    assert ast.unparse(ast.parse(document.text)) == "a = 1\nd = a"
    assert [reason.split(" (")[0] for reason in document.unread] == [
        "cell 3 is not valid Python",
        "cell 5 runs outside the notebook",
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("print 'a', b", "print('a', b)"),
        ("if a: print b", "if a: print(b)"),
        ("x.cuda(\n  async=True)", "x.cuda(\n  non_blocking=True)"),
        ("try: a\nexcept E, e: b", "try: a\nexcept E as e: b"),
    ],
)
def test_old_python_stays_visible_for_repair(old, new):
    assert edited(notebook(f"!ls\n{old}"), old, new) == notebook(f"!ls\n{new}")


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda text: "with c:\n" + textwrap.indent(text, "  "), "boundary"),
        (lambda text: ast.unparse(ast.parse(text)), "boundary"),
        (lambda text: text.replace("a()", "if c:").replace("b()", " b()"), "cell 2 .* on its own"),
        (lambda text: text.replace("b()", " b()"), "cell 3 .* on its own"),
        (lambda text: text.replace("t(1)", "t(\n1)"), "cell 4"),
        (lambda text: text[: text.index("x =")], "cell 4 would lose .*!ls"),
    ],
)
def test_an_edit_that_damages_a_cell_is_refused(edit, reason):
    document = Notebook(notebook("a()", "b()", "%time t(1)\nx = !ls"))
    with pytest.raises(Unreadable, match=reason):
        document.encode(edit(document.text))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (notebook("x <- 1", metadata={"kernelspec": {"language": "R"}}), "runs R, not Python"),
        (notebook("x", metadata={"language_info": {"name": "lua"}}), "runs lua"),
        (notebook("x")[:-9], "not valid JSON .*line"),
        (b"", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "not a notebook"),
        (notebook("x").decode().encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_get_a_reason(content, reason):
    with pytest.raises(Unreadable, match=reason):
        Notebook(content)
