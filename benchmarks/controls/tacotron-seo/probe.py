"""The convolution bank encoder and one step of the attention decoder."""

from module import CBHG, AttentionDecoder
from probing import fill, numbers, show

encoder = fill(CBHG(4, K=3, projection_size=4), scale=0.7)
decoder = fill(AttentionDecoder(8), scale=0.7)
memory = encoder(numbers("characters", 2, 4, 5))
frames, *_ = decoder(numbers("previous", 2, 4), memory, *decoder.inithidden(2))
frames.pow(2).mean().backward()
show("memory", memory)
show("frames", frames)
show("grad", encoder.gru.weight_ih_l0.grad)
