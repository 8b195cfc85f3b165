"""A program generator's loss and greedy programs, and a module network that runs one."""

import torch
from probing import DEVICE, fill, given, step, stub

stub("torchvision", "torchvision.models")
from iep.models.module_net import ModuleNet  # noqa: E402
from iep.models.seq2seq import Seq2Seq  # noqa: E402

writer = fill(Seq2Seq(6, 5, 3, 4, 1), 1.0).to(DEVICE)
question = torch.tensor([[1, 4, 5, 2], [1, 3, 2, 0]]).to(DEVICE)
program = torch.tensor([[1, 4, 3, 2], [1, 3, 2, 0]]).to(DEVICE)
step("loss", writer(question, program), writer.encoder_embed.weight)
print("greedy", writer.reinforce_sample(question, 3, argmax=True).tolist())
print("one", [int(token) for token in writer.sample(question[:1], 3)])
names = ["<NULL>", "<START>", "<END>", "scene", "count"]
vocabulary = {"program_idx_to_token": dict(enumerate(names)), "answer_idx_to_token": range(3)}
vocabulary["program_token_to_idx"] = names
options = {
    "module_dim": 2,
    "classifier_proj_dim": 2,
    "classifier_fc_layers": (3,),
    "verbose": False,
}
net, image = fill(ModuleNet(vocabulary, (2, 4, 4), **options), 1.0), given("image", 2, 2, 4, 4)
step("answers", net.to(DEVICE)(image, program), image)
