"""Forward, backward and Viterbi passes of a hidden semi-Markov model."""

import infc
from probing import DEVICE, given, numbers, step

start, moves = numbers("start", 2, 3).to(DEVICE), given("moves", 3, 2, 3, 3)
emitted, lengths = numbers("emitted", 2, 4, 2, 3).to(DEVICE), [numbers("one", 1, 3).to(DEVICE)]
lengths.append(numbers("two", 2, 3).to(DEVICE))
step("beta", infc.just_bwd(moves, emitted, lengths)[1][0], moves)
segments = infc.viterbi(start, moves.data, infc.bwd_from_fwd_obs_logprobs(emitted), lengths)
print("segments", [[[int(part) for part in each] for each in row] for row in segments])
