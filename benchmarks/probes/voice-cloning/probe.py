"""The speaker encoder embeds utterances and compares them with each speaker's centroid."""

import torch
from probing import DEVICE, fill, numbers, show, step, stub

stub("sklearn", "sklearn.metrics")
from encoder.model import SpeakerEncoder  # noqa: E402

encoder = fill(SpeakerEncoder(torch.device(DEVICE), torch.device("cpu")), 0.2)
encoder.similarity_weight.data.fill_(10)
embeddings = encoder(numbers("mels", 6, 4, 40).to(DEVICE))
show("embeddings", embeddings)
step(
    "similarity", encoder.similarity_matrix(embeddings.view(3, 2, -1).cpu()), encoder.linear.weight
)
