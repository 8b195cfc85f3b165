"""Fit the baseline to three episodes, adapt the policy once and differentiate through the step."""

from maml_rl.baseline import LinearFeatureBaseline
from maml_rl.episode import BatchEpisodes
from maml_rl.policies import NormalMLPPolicy
from maml_rl.utils.reinforcement_learning import reinforce_loss
from probing import fill, numbers, show

episodes = BatchEpisodes(3, gamma=0.9)
for step in range(8):
    seen, acted = (numbers(f"{name} {step}", 3, 2).numpy() for name in ("seen", "acted"))
    running = [index if step < length else None for index, length in enumerate([8, 5, 7])]
    episodes.append(seen, acted, numbers(f"reward {step}", 3).numpy(), running)

baseline = LinearFeatureBaseline(2, reg_coeff=0.05)
baseline.fit(episodes)
show("baseline", baseline.weight)
show("advantages", episodes.compute_advantages(baseline, gae_lambda=0.95))

policy = fill(NormalMLPPolicy(2, 2, hidden_sizes=(5,)), scale=0.8)
adapted = policy.update_params(reinforce_loss(policy, episodes), step_size=0.1)
loss = reinforce_loss(policy, episodes, params=adapted)
loss.backward()
show("loss", loss)
show("grad", policy.layer1.weight.grad)
