"""Two networks choose each other's small-loss examples."""

import numpy as np
from loss import loss_coteaching
from probing import given, integers, step

first, second, labels = given("first", 6, 3), given("second", 6, 3), integers("labels", 3, 6)
losses = loss_coteaching(first, second, labels, 0.4, np.arange(6), np.arange(6) % 2 == 0)
step("loss", losses[0] + losses[1], first)
print(f"clean {losses[2]:.3f} {losses[3]:.3f}")
