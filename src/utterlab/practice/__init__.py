"""Conversations with a simulated patient, and their debrief."""
