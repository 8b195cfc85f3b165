"""Two of the baseline's own training steps, then a greedy response."""

from argparse import Namespace

from model.model import Model
from probing import fill, integers, numbers

words = {str(index): word for index, word in enumerate("sexpabc")}
args = Namespace(
    max_len=4,
    hid_size_enc=4,
    hid_size_dec=4,
    hid_size_pol=4,
    emb_size=3,
    db_size=2,
    bs_size=3,
    cell_type="lstm",
    depth=1,
    use_attn=True,
    attention_type="bahdanau",
    dropout=0,
    cuda=False,
    model_dir="",
    model_name="",
    teacher_ratio=1.0,
    vocab_size=7,
    seed=0,
    beam_width=0,
    mode="train",
    optim="sgd",
    lr_rate=0.5,
    l2_norm=1e-5,
    clip=5.0,
)
model = fill(Model(args, words, words, {}, {}), 1.0)
turn = (
    integers("asked", 7, 2, 4),
    [3, 4],
    integers("said", 7, 2, 3),
    [3, 3],
    numbers("database", 2, 2),
    numbers("belief", 2, 3),
)
for _ in range(2):
    print(model.train(*turn)[0])
print(" / ".join(model.predict(*turn)[0]))
