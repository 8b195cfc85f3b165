"""One policy update by main.py, on a made-up batch in place of the simulator's."""

import contextlib
import importlib.util
import io
import sys

from probing import fill, numbers, show, stub
from replay_memory import Memory

stub("gym")
environment = sys.modules["gym"].make.return_value
environment.observation_space.shape, environment.action_space.shape = (3,), (2,)
environment.reset.side_effect = EOFError  # Ends the endless loop at the foot of main.py.
spec = importlib.util.spec_from_file_location("main", "main.py")
main = importlib.util.module_from_spec(spec)
with contextlib.suppress(EOFError):
    spec.loader.exec_module(main)
fill(main.policy_net, scale=0.1)
fill(main.value_net, scale=0.1)

memory = Memory()
states = numbers("states", 13, 3).double()
actions = numbers("actions", 12, 1, 2).double().numpy()
for step, reward in enumerate(numbers("rewards", 12).tolist()):
    before, after = states[step : step + 2].tolist()
    memory.push(before, actions[step], int(step % 6 != 5), after, reward)

with contextlib.redirect_stdout(io.StringIO()):
    main.update_params(memory.sample())
means, log_deviations, _ = main.policy_net(states)
show("means", means)
show("log deviations", log_deviations)
