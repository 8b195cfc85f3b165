"""Answer two bAbI-style questions with adaptive computation time."""

from models.UTransformer import BabiUTransformer
from probing import DEVICE, fill, integers, show, step

model = fill(BabiUTransformer(9, 8, 8, 4, 2, 8, 8, 6, act=True), 0.4).to(DEVICE)
scores, _, (remainders, updates) = model(integers("story", 9, 2, 3, 4), integers("query", 9, 2, 3))
show("remainders", remainders)
show("updates", updates)
step("scores", scores, model.transformer_enc.act_fn.p.weight)
