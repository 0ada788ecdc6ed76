"""Random models, run by kernsmith and by LiteRT's reference kernels."""
