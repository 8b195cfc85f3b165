"""Sample from a generator that is sure of its words, and score the samples with an oracle."""

import helpers
from generator import Generator
from probing import fill, show

generator, oracle = fill(Generator(3, 4, 5, 4), scale=1), fill(Generator(3, 6, 5, 4))
generator.gru2out.weight.data.mul_(1000)
samples = generator.sample(2)
print(samples.tolist())
oracle.batchNLLLoss(*helpers.prepare_generator_batch(samples)).backward()
show("grad", oracle.gru2out.weight.grad)
print(f"{helpers.batchwise_oracle_nll(generator, oracle, 4, 2, 4):.5f}")
