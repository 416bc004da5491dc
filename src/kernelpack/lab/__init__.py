"""Samples, forecasts, comparisons and reports, made with the kernel's own stages."""
