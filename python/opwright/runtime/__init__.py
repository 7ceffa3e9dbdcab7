"""What every call needs: checking attributes, converting inputs, and reaching the simulator."""
