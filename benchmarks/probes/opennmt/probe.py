"""Attention over padded sources, then the batched beam search and the older one-sentence beam."""

import torch
from probing import fill, numbers, show, stub

stub("torchtext", "torchtext.data", "torchtext.vocab", "configargparse", "torchtext.data.utils")
from onmt.modules import GlobalAttention  # noqa: E402
from onmt.translate import Beam, BeamSearch, GNMTGlobalScorer  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
attention = fill(GlobalAttention(4, attn_type="general"), scale=1).to(device)
lengths = torch.tensor([5, 3]).to(device)
output, weights = attention(
    numbers("query", 2, 3, 4).to(device), numbers("memory", 2, 5, 4).to(device), lengths
)
output.sum().backward()
show("weights", weights)
show("grad", attention.linear_in.weight.grad)

scorer = GNMTGlobalScorer(0.0, 0.0, "none", "none")
search = BeamSearch(3, 2, 0, 1, 2, 2, device, scorer, 0, 4, False, 0, set(), lengths, False)
for step in range(4):
    scores = numbers(f"step {step}", len(search.alive_seq), 7).to(device)
    search.advance((3 * scores).log_softmax(1), None)
    if search.is_finished.any():
        search.update_finished()
        if search.done:
            break
print([[words.tolist() for words in best] for best in search.predictions])

beam = Beam(3, 0, 1, 2, global_scorer=scorer)
for step in range(4):
    beam.advance((3 * numbers(f"word {step}", 3, 7)).log_softmax(1), numbers("attention", 3, 5))
_, ends = beam.sort_finished(minimum=2)
print([[int(word) for word in beam.get_hyp(*end)[0]] for end in ends])
