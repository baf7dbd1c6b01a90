"""Rewriting a Piper voice's ONNX graph, which is done once, when the voice is prepared."""
