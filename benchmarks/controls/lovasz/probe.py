"""The Lovasz hinge and softmax losses with ignored pixels, and the intersection over union."""

import sys

from probing import given, integers, step

sys.path.insert(0, "pytorch")
import lovasz_losses as lovasz

logits, labels = given("logits", 2, 3, 4, 5), integers("labels", 4, 2, 4, 5)
step("softmax", lovasz.lovasz_softmax(logits.softmax(1), labels, ignore=3), logits)
step("hinge", lovasz.lovasz_hinge(logits[:, 0].contiguous(), labels % 2), logits)
print(*(f"{value:.3f}" for value in lovasz.iou(logits.argmax(1), labels, 3, ignore=3)))
