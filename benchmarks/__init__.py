"""Speed, score and soak measurements. Run each from the checkout with `python -m`."""
