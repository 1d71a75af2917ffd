"""Flights, credit cards, insurance and a budget."""
