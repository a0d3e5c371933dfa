"""The `diagram` language: nodes, edges and labels, as people draw them."""
