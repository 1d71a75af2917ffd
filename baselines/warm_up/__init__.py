"""Makes a tiny language model from nothing, for recipes whose episodes are too many for a pretrained one."""
