"""Fit rating models on whole batches, so that shuffling does not matter, and predict."""

import numpy as np
import torch
from probing import fill, show, stub

stub("sklearn", "sklearn.utils")
from spotlight.factorization.explicit import ExplicitFactorizationModel  # noqa: E402
from spotlight.factorization.representations import BilinearNet  # noqa: E402
from spotlight.interactions import Interactions  # noqa: E402

users = np.array([0, 0, 1, 1, 2, 2, 3, 3], dtype="int32")
items = np.array([0, 2, 1, 4, 3, 0, 2, 4], dtype="int32")
ratings = Interactions(users, items, np.array([5, 3, 1, 4, 2, 4, 5, 1], dtype="float32"))

for loss in "regression", "poisson":
    model = ExplicitFactorizationModel(loss, n_iter=3, learning_rate=0.1,
                                       representation=fill(BilinearNet(4, 5, 3)),
                                       use_cuda=torch.cuda.is_available())  # fmt: skip
    model.fit(ratings, verbose=True)
    show("pairs", torch.from_numpy(model.predict(users, items)))
    show("all items", torch.from_numpy(model.predict(1)))
