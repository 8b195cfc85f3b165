"""Two training steps of bidirectional imputation."""

import torch
from probing import DEVICE, fill, integers, show, stub

stub("ipdb", "sklearn", "pandas", "ujson")
import models  # noqa: E402

model = fill(models.brits.Model(6, 0.3, 1.0)).to(DEVICE).eval()
fields = "values", "masks", "deltas", "evals", "eval_masks"
batch = {
    way: {name: integers(way + name, 2, 3, 48, 35).float() for name in fields}
    for way in ("forward", "backward")
}
batch.update(labels=integers("labels", 2, 3).float(), is_train=torch.ones(3).to(DEVICE))
optimizer = torch.optim.SGD(model.parameters(), 0.05)
for name in "first", "second":
    out = model.run_on_batch(batch, optimizer)
    show(name, out["loss"])
show("imputations", out["imputations"])
