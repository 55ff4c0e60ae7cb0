"""The parts of make_figure.py: a temple guardian, modelled, painted and set moving."""
