"""Answer two questions about short stories, with the loss and its gradient."""

import babi_main
import torch
from probing import DEVICE, fill, integers, show, step

stories, questions = integers("stories", 9, 2, 3, 4), integers("questions", 9, 2, 3)
babi_main.hidden_size, babi_main.answers = 6, integers("answers", 9, 2)
model = fill(babi_main.DMNPlus(6, 9), 0.6).to(DEVICE).eval()
show("scores", model(stories, questions))
loss, accuracy = model.get_loss(stories, questions, babi_main.answers)
step("loss", loss, model.memory.z1.weight)
show("accuracy", torch.as_tensor(accuracy))
