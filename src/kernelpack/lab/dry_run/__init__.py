"""Will it fit, and what will I get? Short runs of the built file, scaled up to full size."""
