"""Neural taggers. They run as ONNX graphs; only `networks` and `training` import torch."""
