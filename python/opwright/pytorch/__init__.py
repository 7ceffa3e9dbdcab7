"""What is behind the generated `torch` modules: each op as a `torch.library` op."""
