"""train.py teaches a Neural Turing Machine to copy for three batches, then evaluates it."""

import torch
from ntm.aio import EncapsulatedNTM
from probing import fill, numbers, show, stub

stub("attr", "argcomplete", "tasks", "tasks.copytask", "tasks.repeatcopytask")
import train  # noqa: E402

machine = fill(EncapsulatedNTM(4, 3, 6, 1, 1, N=5, M=4), scale=0.8)
with torch.no_grad():
    machine.memory.mem_bias.copy_(numbers("memory", 5, 4))
    machine.ntm.init_r[0].copy_(numbers("first read", 1, 4))
    machine.ntm.read0_bias.copy_(numbers("first read", 1, 4))
bits = (numbers("bits", 3, 2, 4) > 0).float()
wanted = bits[:, :, :3].contiguous()
criterion = torch.nn.BCELoss()
optimizer = torch.optim.SGD(machine.parameters(), lr=0.5)

for _ in range(3):
    loss, cost = train.train_batch(machine, criterion, optimizer, bits, wanted)
    print(f"loss {loss:.5f} wrong bits {cost:.2f}")
result = train.evaluate(machine, criterion, bits, wanted)
print(f"loss {result['loss']:.5f} wrong bits {result['cost']:.2f}")
show("output", result["y_out"])
show("memory", machine.memory.memory)
