"""Carries objects from one frame to the others, and accepts what that suggested."""
