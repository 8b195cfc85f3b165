"""The pointer network samples a tour, and a beam follows given scores."""

from beam_search import Beam
from neural_combinatorial_rl import PointerNetwork
from probing import fill, numbers, show

network = fill(PointerNetwork(4, 4, 3, "<0>", 1, 10, True, 1, False))
probabilities, tour = network(numbers("cities", 3, 2, 4))
probabilities[0][:, 0].sum().backward()
show("first choice", probabilities[0])
show("grad", network.decoder.pointer.v.grad)
print([sorted(int(step[row]) for step in tour) for row in range(2)])

beam = Beam(2, 3)
for step in range(3):
    beam.advance(numbers(f"step {step}", 2, 5))
print([int(city) for city in beam.get_hyp(0)])
