"""Arms trained on the same folds and seeds, and the paired differences between them."""
