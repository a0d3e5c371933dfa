"""The `shape` language: furniture and other solids as named parts, in 32 x 32 x 32 voxels."""
