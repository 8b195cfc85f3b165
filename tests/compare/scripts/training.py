"""An endless training script with all that could raise a false alarm. Runs on torch 1.0 too."""

import random
import sys

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.utils.data import DataLoader, Dataset


class Samples(Dataset):
    def __len__(self):
        return 12

    def __getitem__(self, index):
        image = torch.rand(3, 8, 8) + random.random()
        return {"image": image, "words": torch.randint(9, (5,)).long(), "label": str(index % 2)}


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(4, 4, 3, padding=1)
        self.norm = nn.BatchNorm2d(4)
        self.relu = nn.ReLU(inplace=True)

    def forward(self, x, features):
        out = self.norm(self.conv(x))
        out += x
        self.relu(out)
        assert float(out.min()) >= 0
        features.append(out)
        return out


class Reader(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(9, 4)
        self.lstm = nn.LSTM(4, 4, num_layers=2, dropout=0.5, batch_first=True)
        self.cell = nn.GRUCell(4, 4)

    def forward(self, words):
        ties = torch.tensor([2, 3, 3, 1, 3, 5, 2, 3, 4, 3, 3, 2]).sort(0, descending=True)[1]
        words = words[:, ties[:5] % 5]
        packed = pack_padded_sequence(self.embed(words), [5, 4, 2, 2], batch_first=True)
        packed, (hidden, _) = self.lstm(packed)
        state = hidden[-1]
        for step in pad_packed_sequence(packed)[0]:
            state = self.cell(step, state)
        scores = F.linear(state, self.embed.weight).masked_fill(words[:, :1] == 0, -1e9)
        return {"state": state, "scores": scores, "mask": words > 3, "count": len(words)}


@torch.jit.script
def noisy(x):
    return x + torch.randn_like(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 4, 1), nn.Dropout2d(), nn.LeakyReLU(0.2, True))
        self.block = Residual()
        self.reader = Reader()
        self.unregistered = [nn.Linear(4, 4), nn.Linear(4, 2)]
        self.register_buffer("offset", torch.randn(4))

    def forward(self, image, words):
        features = []
        self.block(self.stem(image), features)
        x = features[0].mean(3).mean(2) + self.reader(words=words)["state"] + self.offset
        x = noisy(F.dropout(x, 0.5, self.training))
        x = x + torch.distributions.Normal(x, 1).rsample()
        x = x * torch.zeros(4, device="cuda").bernoulli_(0.7).type(torch.cuda.FloatTensor)
        for layer in self.unregistered:
            x = layer(nn.Tanh()(x))
        return x, torch.tensor([float("nan"), float("inf")])


assert torch.cuda.is_available()
torch.cuda.set_device(0)
torch.manual_seed(7)
with open("data/scale.txt") as file:
    scale = float(file.read())
net = nn.DataParallel(Net().to("cuda:0"), device_ids=[0, 1]).cuda()
optimizer = torch.optim.Adam(net.parameters())
while True:
    for batch in DataLoader(Samples(), batch_size=4, shuffle=True, num_workers=2):
        torch.save(net.state_dict(), sys.argv[1])
        labels = torch.tensor([int(label) for label in batch["label"]]).cuda()
        image = (batch["image"].cuda() * scale + torch.randn(4, 3, 8, 8)).requires_grad_()
        loss = nn.CrossEntropyLoss()(net(image, batch["words"])[0], labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
