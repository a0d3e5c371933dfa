"""The network of the `grid` language, whose canvas varies in size.

A state has a layer of cells for each colour that is still needed, and all layers share their weights. Each function's
module scores that function's useful calls from the cells that they would paint. One softmax spans them all, and its
marginals are the transition. The loss asks for any one good call, as greedy decoding does.
"""
