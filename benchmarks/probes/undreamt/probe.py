"""Score sentence pairs, then translate greedily and with a beam."""

from probing import DEVICE, fill, step
from torch import nn
from undreamt import data, devices
from undreamt.decoder import RNNAttentionDecoder
from undreamt.encoder import RNNEncoder
from undreamt.generator import LinearGenerator
from undreamt.translator import Translator

words = data.Dictionary(list("abcde"))
parts = nn.ModuleList(
    [
        nn.Embedding(6, 4),
        nn.Embedding(6, 4),
        LinearGenerator(6, 5),
        RNNEncoder(4, 6, bidirectional=True),
        RNNAttentionDecoder(4, 6),
    ]
)
source, target, generator, encoder, decoder = fill(parts, 1.2).to(DEVICE)
translator = Translator(
    source, target, generator, words, words, encoder, decoder, denoising=False, device=devices.gpu
)
sentences = ["a b", "c d e a", "e b d"]
step("loss", translator.score(sentences, ["b a c", "d", "e e"], train=True), source.weight)
print(translator.greedy(sentences))
print(translator.beam_search(sentences, beam_size=2))
