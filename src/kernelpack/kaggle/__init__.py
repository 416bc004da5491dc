"""The way to Kaggle: a kernel's metadata, and the official client with its failures made loud."""
