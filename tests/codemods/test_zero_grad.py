"""`zero_grad()` is changed exactly where zeroing and setting to None train differently."""

import pytest
from support.migrating import migrate

PROGRAM = """\
import random
import torch
from torch import nn
torch.manual_seed(0)
random.seed(0)
WARM = True
STATE = {{"odd": 0}}
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.deep = True
        self.a, self.b = nn.Linear(2, 2), nn.Linear(2, 2)
        self.layers = nn.ModuleList([nn.Linear(2, 2), nn.Linear(2, 2)])
    def forward(self, x, step):
        {forward}
net, critic, x = Net(), nn.Linear(2, 1), torch.ones(3, 2)
optimizer = torch.optim.Adam([*net.parameters(), *critic.parameters()], lr=0.1)
for step in range(6):
    optimizer.zero_grad()
    {loss}
    optimizer.step()
result = torch.cat([p.flatten() for p in [*net.parameters(), *critic.parameters()]]).tolist()
"""
FORWARD = "return self.b(self.a(x))"
BY_FLAG = "return self.b(self.a(x) if self.deep else x)"
LOSS = "net(x, step).sum().backward()"
PLAIN = "loss = net(x, step).sum(); "
STEPS = [
    ("for layer in self.layers:;     x = layer(x); return x", LOSS),
    ("for i in range(len(self.layers)):;     x = self.layers[i](x); return x", LOSS),
    ("return self.a(x)[:, step % 2]", LOSS),
    (FORWARD, f"{PLAIN}if WARM:;     loss = loss + critic(x).sum(); loss.backward()"),
    (FORWARD, f"{PLAIN}if step % 2:;     note = loss.item(); loss.backward()"),
    (FORWARD, f"{PLAIN}torch.autograd.grad(critic(x).sum(), critic.weight); loss.backward()"),
    ("if step % 2:;     x = x * 2; return self.a(x)", LOSS),
    ("x = self.a(x); if step % 2:;     x = x.clamp(0, 1); return self.b(x)", LOSS),
    ("for t in range(x.size(0)):;     x = self.a(x); return x", LOSS),
    ("return self.a(random.choice([x, -x]))", LOSS),
    ("x = self.a(x); if step % 2:;     x = x.detach(); return self.b(x)", LOSS),
    ("x = self.a(x); if step % 2:;     x = torch.ones(3, 2); return self.b(x)", LOSS),
    ("y = self.a(x); if step % 2:;     x = x + y; return self.b(x)", LOSS),
    ("y = self.a(x); if step % 2:;     y = x; return self.b(y)", LOSS),
    ("if step % 2:;     x = x + self.a.bias; return self.b(x)", LOSS),
    ("for _ in range(step % 2):;     x = self.a(x); return self.b(x)", LOSS),
    ("x = self.a(x); if step % 2:;     return x; return self.b(x)", LOSS),
    ("return self.layers[STATE['odd']](x)", f"STATE['odd'] = step % 2; {LOSS}"),
    (BY_FLAG, f"setattr(net, 'deep', step < 2); {LOSS}"),
    (BY_FLAG, f"for layer in net.modules():;     layer.deep = step < 2; {LOSS}"),
    (BY_FLAG, LOSS),
    ("return self.b(self.a(x) if self.training else x)", f"net.train(step < 2); {LOSS}"),
    ("with torch.set_grad_enabled(step < 2):;     x = self.a(x); return self.b(x)", LOSS),
    (FORWARD, f"net.a.bias.requires_grad = step < 3; {LOSS}"),
    ("return self.layers[step % 2](x)", LOSS),
    ("return random.choice([self.a, self.b])(x)", LOSS),
    ("return getattr(self, 'ab'[step % 2])(x)", LOSS),
    ("for layer in self.layers[: 2 - step % 2]:;     x = layer(x); return x", LOSS),
    ("for i in range(2 - step % 2):;     x = self.layers[i](x); return x", LOSS),
    ("if random.random() < 0.5:;     x = self.a(x); return self.b(x)", LOSS),
    (FORWARD, f"{PLAIN}if step % 2:;     loss += critic(x).sum(); loss.backward()"),
    (FORWARD, f"{PLAIN}if step % 2:;     loss = critic(x).sum(); loss += 1; loss.backward()"),
    (FORWARD, f"{LOSS}; if step % 2:;     critic(x).sum().backward()"),
    (FORWARD, f"{PLAIN}[loss, critic(x).sum()][step % 2].backward()"),
    (FORWARD, f"{PLAIN}(loss + (step % 2 and critic(x).sum())).backward()"),
    (
        FORWARD,
        f"{PLAIN}parts = [loss]; if step % 2:;     parts.append(critic(x).sum()); "
        "sum(parts).backward()",
    ),
]


def result_of(code):
    names = {}
    exec(code, names)
    return names["result"]


@pytest.mark.parametrize(("forward", "loss"), STEPS)
def test_changes_only_what_trains_differently(forward, loss):
    code = PROGRAM.format(
        forward=forward.replace("; ", "\n        "), loss=loss.replace("; ", "\n    ")
    )
    zeroing = code.replace("zero_grad()", "zero_grad(set_to_none=False)")
    expected = code if result_of(code) == result_of(zeroing) else zeroing
    assert migrate(code, "zero-grad-to-none", torch="1.4").code == expected


def test_a_call_that_may_reach_a_wrapper_zeroes_for_both():
    wrapper = """
class Wrapper:
    def __init__(self, inner): self.inner = inner
    def step(self): self.inner.step()
    def zero_grad(self): self.inner.zero_grad()
if WRAPPED:
    optimizer = Wrapper(optimizer)
for step"""
    code = PROGRAM.format(forward="return self.layers[step % 2](x)", loss=LOSS)
    expected = result_of(code.replace("zero_grad()", "zero_grad(set_to_none=False)"))
    migrated = migrate(code.replace("\nfor step", wrapper), "zero-grad-to-none", torch="1.4").code
    for wrapped in ("True", "False"):
        assert result_of(migrated.replace("WRAPPED", wrapped)) == expected


@pytest.mark.parametrize(("first", "is_changed"), [("", False), ("train()", True)])
def test_freezing_matters_only_after_training(first, is_changed):
    code = f"""
        import torch
        net = torch.nn.Linear(2, 2)
        optimizer = torch.optim.Adam(net.parameters())
        def train():
            optimizer.zero_grad()
            net(torch.ones(2)).sum().backward()
            optimizer.step()
        {first}
        net.bias.requires_grad = False
        train()
    """
    assert ("set_to_none" in migrate(code, "zero-grad-to-none", torch="1.4").code) is is_changed


def test_an_optimiser_from_another_library_may_lack_the_option():
    code = """
    import torch
    from apex import amp
    model, optimizer = amp.initialize(model, torch.optim.Adam(model.parameters()))
    optimizer.zero_grad()
    print(model.weight.grad)
    """
    assert "zero_gradients_of(optimizer)" in migrate(code, "zero-grad-to-none", torch="1.4").code
