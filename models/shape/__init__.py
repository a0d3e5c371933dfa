"""The network of the `shape` language. It predicts a control, then a function, and then its parameters.

Attention runs over 64 cubes of the grid, a profile along each axis, and a summary. One head chooses a control or EOP.
The functions have a softmax under each control, since shares that ignore the control (Eq. 13 of Duan et al. 2022) would
propose a rotated table top. Parameters are the answers to a chain of questions, nearly all "at which plane?". Each
plane is scored from counts of the voxels on either side of it, within the window that the earlier answers leave.
"""
