"""The document reader on a batch from its own batcher."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, step, stub

stub("regex", "prettytable", "drqa.tokenizers", "drqa.retriever", "drqa.pipeline")
from drqa.reader.rnn_reader import RnnDocReader  # noqa: E402
from drqa.reader.vector import batchify  # noqa: E402

options = Namespace(vocab_size=9, embedding_dim=4, use_qemb=True, num_features=1, hidden_size=3)
vars(options).update(doc_layers=2, question_layers=1, dropout_rnn=0, dropout_emb=0, rnn_type="lstm")
vars(options).update(dropout_rnn_output=False, concat_rnn_layers=True, rnn_padding=True)
options.question_merge = "self_attn"
net = fill(RnnDocReader(options), 1.0).to(DEVICE)
examples = [(torch.arange(1, n), torch.ones(n - 1, 1), torch.arange(2, n), "id") for n in (4, 6)]
starts, _ = net(*[part.to(DEVICE) for part in batchify(examples)[:5]])
step("starts", starts[:, :3], net.embedding.weight)
