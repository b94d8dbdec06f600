"""What the box-guided, PNL and automatic methods share: views of the pool, losses and serving."""
