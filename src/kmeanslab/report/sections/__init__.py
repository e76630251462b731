"""The parts of a clustering study's page. Each makes its findings, figures and tables."""
