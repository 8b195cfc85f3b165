"""Parse sentences with the inference network, and score given trees with the grammar."""

from models import RNNG
from probing import DEVICE, fill, integers, show, step

model = fill(RNNG(vocab=9, w_dim=4, h_dim=4, q_dim=3, max_len=10), 0.8).to(DEVICE)
sentences = integers("sentences", 9, 2, 6)
scores = model.get_span_scores(sentences[:, 1:-1])
best, _, spans = model.q_crf._viterbi(scores.detach())
show("best", best)
print([[(int(start), int(end)) for start, end in tree] for tree in spans])
step("span scores", scores, model.q_pos_emb.weight)
trees = [[0, 0, 1, 0, 0, 1, 1], [0, 0, 0, 0, 1, 1, 1]]
words, actions = model.forward_actions(sentences, trees)[:2]
step("likelihood", words + actions, model.tree_rnn.linear.weight)
