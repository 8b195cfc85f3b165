"""Encode the entity phrases of two abstracts, and attend over them from the decoder."""

from types import SimpleNamespace

import torch
from probing import DEVICE, fill, integers, numbers, show, step, stub

stub("allennlp", "allennlp.modules", "allennlp.modules.elmo")
from models.attention import MatrixAttn  # noqa: E402
from models.list_encoder import list_encode  # noqa: E402

args = SimpleNamespace(vtoks=9, esz=4, hsz=6, embdrop=0.0, layers=2)
encoder, attend = fill(list_encode(args), 0.9).to(DEVICE), fill(MatrixAttn(5, 6), 0.9).to(DEVICE)
lengths, counts = torch.tensor([2, 4, 1, 3, 5]).to(DEVICE), torch.tensor([3, 2]).to(DEVICE)
entities = encoder((integers("phrases", 9, 5, 5), lengths, counts))
context, weights = attend(numbers("decoder", 2, 4, 5).to(DEVICE), (entities, counts))
show("weights", weights)
step("context", context, encoder.seqenc.lemb.weight)
