"""Importing ONNX models: each operator runs once, on tensors of exact affine forms."""
