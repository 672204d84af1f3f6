"""Draws the results of ethmeasure, which computes every mean, fit and curve."""
