"""Function modularization: encoders, the transition module and the parameter modules."""
