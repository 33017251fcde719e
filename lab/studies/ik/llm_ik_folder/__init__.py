"""LLM-IK's own folder layout, in and out."""
