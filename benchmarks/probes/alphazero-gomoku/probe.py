"""Evaluate a position, then two training steps of the policy-value network."""

from game import Board
from policy_value_net_pytorch import PolicyValueNet
from probing import fill, numbers

net, board = PolicyValueNet(4, 4), Board(width=4, height=4, n_in_row=3)
fill(net.policy_value_net, 0.15)
board.init_board()
board.do_move(5)
moves, value = net.policy_value_fn(board)
print(len(list(moves)), float(value))
states, targets = (
    list(numbers("states", 3, 4, 4, 4).numpy()),
    list(numbers("search", 3, 16).softmax(1).numpy()),
)
for _ in range(2):
    print(net.train_step(states, targets, [1.0, -1.0, 1.0], 0.002))
