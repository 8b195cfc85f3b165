"""The reader takes two updates on a batch from train.py's layout, then picks answers."""

import torch
from drqa.model import DocReaderModel
from probing import fill, numbers, show

options = {
    "cuda": torch.cuda.is_available(), "pretrained_words": False, "vocab_size": 10,
    "embedding_dim": 4, "num_features": 2, "use_qemb": True, "pos": True, "pos_size": 2,
    "ner": True, "ner_size": 2, "hidden_size": 3, "doc_layers": 2, "question_layers": 1,
    "dropout_rnn": 0, "dropout_emb": 0, "dropout_rnn_output": False, "concat_rnn_layers": True,
    "rnn_type": "lstm", "rnn_padding": True, "question_merge": "self_attn", "optimizer": "sgd",
    "learning_rate": 0.5, "momentum": 0.5, "weight_decay": 0, "grad_clipping": 1.0,
    "tune_partial": 0, "fix_embeddings": False, "max_len": 3,
}  # fmt: skip
model = DocReaderModel(options)
fill(model.network, scale=0.8)
if options["cuda"]:
    model.cuda()

passages = torch.tensor([[4, 7, 2, 0, 0], [3, 9, 5, 8, 6]])
questions = torch.tensor([[2, 5, 7], [8, 3, 0]])
features = [numbers(name, 2, 5, 2) for name in ("matches", "tags", "entities")]
inputs = [passages, *features, passages == 0, questions, questions == 0]
text = [["abc", "vwxyz"], [[(start, start + 1) for start in range(5)]] * 2]

for _ in range(2):
    model.update([*inputs, torch.tensor([1, 2]), torch.tensor([2, 4]), *text])
    show("grad start", model.network.start_attn.linear.weight.grad)
show("words", model.network.embedding.weight)
print(model.predict([*inputs, *text]))
