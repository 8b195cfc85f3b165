"""The graph-level and edge-level recurrent networks, their loss and sampling."""

from probing import DEVICE, fill, given, integers, show, step, stub

stub(
    "networkx", "matplotlib", "matplotlib.pyplot", "sklearn", "sklearn.decomposition", "torchvision"
)
from model import GRU_plain, MLP_plain, binary_cross_entropy_weight, sample_sigmoid  # noqa: E402

rnn, head = fill(GRU_plain(3, 4, 5, 1), 1.0).to(DEVICE), fill(MLP_plain(5, 4, 3), 1.0).to(DEVICE)
rows, edges = given("rows", 2, 4, 3), integers("edges", 2, 2, 4, 3).float()
rnn.hidden = rnn.init_hidden(2)
scores = head(rnn(rows, pack=True, input_len=[4, 3]))
step("loss", binary_cross_entropy_weight(scores.sigmoid(), edges, True, 2), rows)
show("edges", sample_sigmoid(scores, sample=False))
