"""Bucket two sentences as train_w.py does, take the CRF's loss and decode the best tags."""

import torch
from model import utils
from model.crf import CRFDecode_vb, CRFLoss_vb, CRFRepack
from model.lstm_crf import LSTM_CRF
from probing import fill, show

TAGS, START, PAD = 5, 3, 4
use_cuda = torch.cuda.is_available()
sentences, labels = [[2, 5, 7, 1], [6, 3]], [[START, 0, 2, 1, 0], [START, 1, 2]]
(bucket,) = utils.construct_bucket_vb(sentences, labels, [5], 0, PAD, TAGS)
batch = next(iter(torch.utils.data.DataLoader(bucket, batch_size=2)))
words, targets, mask = CRFRepack(TAGS, use_cuda).repack_vb(*batch)
model = fill(LSTM_CRF(8, TAGS, 4, 6, 1, 0.0), scale=1.0).to("cuda" if use_cuda else "cpu")

scores, _ = model(words)
loss = CRFLoss_vb(TAGS, START, PAD)(scores, targets, mask)
loss.backward()
show("loss", loss)
show("grad words", model.word_embeds.weight.grad)
print(CRFDecode_vb(TAGS, START, PAD).decode(scores.detach(), mask).t().tolist())
