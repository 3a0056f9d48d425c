"""One module for each library: its signatures, behaviour, cost and first release."""
