"""Builds notebooks for tests."""

import json


def notebook(*sources, version=4, as_list=True, metadata=None, **layout):
    """A notebook's bytes: a Markdown cell, then a code cell with an output for each source."""
    stored = [source.splitlines(keepends=True) if as_list else source for source in sources]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["np.float, é"]}]
    output = {"output_type": "stream", "text": ["np.float ]}\n"]}
    if version == 4:
        shared = {"execution_count": 1, "metadata": {}, "outputs": [{"name": "stdout", **output}]}
        cells += [{"cell_type": "code", **shared, "source": source} for source in stored]
        body = {"cells": cells}
    else:
        shared = {"language": "python", "outputs": [{"stream": "stdout", **output}]}
        cells += [{"cell_type": "code", "input": source, **shared} for source in stored]
        body = {"worksheets": [{"cells": cells, "metadata": {}}]}
    body |= {"metadata": metadata or {}, "nbformat": version, "nbformat_minor": 0}
    return (json.dumps(body, **{"indent": 1, "ensure_ascii": False, **layout}) + "\n").encode()
