"""The adaptive softmax loss over a head and two tails, and full log probabilities."""

from adasoft import AdaptiveLoss, AdaptiveSoftmax
from probing import fill, given, integers, show, step

softmax, hidden, words = (
    fill(AdaptiveSoftmax(8, [3, 6, 10]), 0.9),
    given("hidden", 7, 8),
    integers("words", 10, 7),
)
step("loss", AdaptiveLoss([3, 6, 10])(softmax(hidden, words), words), hidden)
show("log probabilities", softmax.log_prob(hidden))
