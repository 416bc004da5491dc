"""`kernelpack report`: a run folder and its input to one HTML page."""
