"""Prompts for the model. Users can override each one."""
