"""The default network, which is built from any language's grammar. Its layers and losses are in `modules/`.

The target is encoded once, and a few light layers add each state's canvas. The transition module scores every function
at every lattice point, and each function's parameter module is a chain of heads. A second point is scored from the
features at both ends and along the stroke between them, since independent heads mix up the ends of different lines.

Every option has a sigmoid of its own, because many calls can be right at once and a softmax would split the probability
among them. No layer mixes the rows of a batch, so two ranks make the same update as one process.
"""
