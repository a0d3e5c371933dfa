"""Parts as smooth solids, off the voxel grid: their geometry, where they touch, and how loose ones are joined."""
