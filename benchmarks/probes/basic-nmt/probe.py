"""Score two sentence pairs with label smoothing, then translate with a beam."""

from probing import DEVICE, fill, step, stub

stub("docopt", "nltk", "nltk.translate", "nltk.translate.bleu_score")
from nmt import NMT  # noqa: E402
from vocab import Vocab, VocabEntry  # noqa: E402

words = VocabEntry()
for word in "abcde":
    words.add(word)
model = fill(NMT(4, 5, Vocab(words, words), dropout_rate=0, label_smoothing=0.1), 1.2).to(DEVICE)
targets = [["<s>", *sentence, "</s>"] for sentence in ("cab", "e")]
step("scores", model([list("abcd"), list("ed")], targets), model.att_src_linear.weight)
for found in model.beam_search(list("bad"), beam_size=3, max_decoding_time_step=5):
    print(found.value, found.score)
