"""The `cel-python` engine: that library evaluates each expression too, as a second opinion on the native engine."""
