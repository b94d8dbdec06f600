"""NIfTI and NRRD files, and where their voxels lie."""
