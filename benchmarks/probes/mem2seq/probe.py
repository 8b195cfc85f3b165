"""Train the dialogue model with and without teacher forcing, then let it answer."""

import contextlib
import io
from types import SimpleNamespace
from unittest import mock

from probing import fill, integers, show, stub

stub("tqdm", "matplotlib", "matplotlib.pyplot", "seaborn", "nltk", "sklearn", "sklearn.metrics")
stub("six", "six.moves")
# The repository takes a machine with many cores for one with a GPU, and prints its options.
with mock.patch("os.cpu_count", return_value=4), contextlib.redirect_stdout(io.StringIO()):
    from models.Mem2Seq import Mem2Seq
words = SimpleNamespace(n_words=10, index2word=dict(enumerate("abcdefghij")))
model = fill(Mem2Seq(6, 5, 3, words, None, "1", 0.02, 2, 0.0, 0), 0.6)
story = integers("story", 6, 5, 2, 3) + 4
answer, places = integers("answer", 6, 3, 2) + 4, integers("places", 5, 3, 2)
for forcing in 1.0, 0.0, 1.0:
    model.train_batch(story, [5, 4], answer, [3, 2], places, None, 2, 10.0, forcing, True)
    print(f"{model.loss_vac:.5f} {model.loss_ptr:.5f}")
plain = [[[word] for word in "vwxyz"]] * 2
print(model.evaluate_batch(2, story, [5, 4], answer, [3, 2], places, None, plain))
show("output layer", model.decoder.W1.weight)
