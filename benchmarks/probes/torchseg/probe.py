"""Cross-entropy over the hardest pixels, with some pixels unlabelled."""

import sys

from probing import numbers, show, stub

sys.path.insert(0, "furnace")
stub("engine.logger")
from seg_opr.loss_opr import ProbOhemCrossEntropy2d  # noqa: E402

labels = (numbers("labels", 2, 5, 6).abs() * 4).long()
labels[:, 0] = 255
for kept in 5, 40:
    scores = (3 * numbers("scores", 2, 4, 5, 6)).requires_grad_()
    loss = ProbOhemCrossEntropy2d(255, thresh=0.1, min_kept=kept)(scores, labels)
    loss.backward()
    show("loss", loss)
    show("grad", scores.grad)
